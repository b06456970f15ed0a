import { expect } from "vitest";
import { outcomes, summaryOf, writeTasks } from "../support/run.ts";

const NOTE = "Stake it against the wind";

/** One of Coppice's tools, under whatever name this agent offers it. */
export function coppiceTool({ tools }, name, args = {}) {
  return {
    name: tools.find((each) => each?.includes("coppice") && each.endsWith(name)) ?? `mcp__coppice__${name}`,
    arguments: args,
  };
}

/** An agent asks a question and is answered. A person then tells it something while its model is thinking. */
export function askedAndTold(repo) {
  writeTasks(repo, { a: {} });
  const coppice = async (...args) => (await repo.start(...args).ended).stdout;
  let telling: Promise<unknown> | undefined;
  async function script(request) {
    const { text, results, run } = request;
    if (!text.includes("Answer from"))
      return results.length > 0
        ? "The soil is clay."
        : coppiceTool(request, "ask_person", { question: "Which tree?", options: ["Ash", "Hazel"] });
    if (text.includes("staked 42")) return "Done.";
    if (text.includes(NOTE)) return run("echo Staked > a.txt; echo staked $((6 * 7))");
    telling ??= coppice("tell", "a", NOTE).then(async () => {
      while (!(await coppice("log", "a", "--full")).includes("just been added"));
    });
    await telling;
    // It has not ended its turn, so only a message that arrives within the turn can be in the next request.
    return run("true");
  }
  async function play(requests, run) {
    expect(summaryOf(await run()).needsYou).toMatchObject([
      { reason: "question", detail: "Which tree?", options: ["Ash", "Hazel"] },
    ]);
    repo.json("answer", "a", "Hazel, please");
    const { status } = summaryOf(await run());
    expect(status, await coppice("log", "a")).toBe(0);
    expect([outcomes(repo, "a"), repo.read("a.txt")]).toEqual([["asked", "landed"], "Staked\n"]);
    expect(requests.at(-1).text).toMatch(
      new RegExp(`The soil is clay[\\s\\S]*Answer from [^:]+: Hazel, please[\\s\\S]*${NOTE}`),
    );
  }
  return { script, play };
}
