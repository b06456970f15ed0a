import { expect, test } from "vitest";
import { project } from "../support/repo.ts";
import { outcomes, summaryOf, writeTasks } from "../support/run.ts";
import { realAgent } from "./harness.ts";
import { askedAndTold } from "./talking.ts";

test.each(["claude", "codex", "gemini", "opencode"])(
  "%s asks, is answered in the same conversation, and is told something mid-turn",
  async (name) => {
    const repo = project();
    const story = askedAndTold(repo);
    const { env, requests } = await realAgent(name, story.script);
    repo.env = env;
    await story.play(
      requests,
      () => repo.start("run", "--json", "--agent", name, "--retries", "0", "--verify", "true").ended,
    );
  },
);

test("a question in Claude Code's own form blocks the task too", async () => {
  const repo = project();
  writeTasks(repo, { a: {} });
  const options = ["Ash", "Hazel"].map((label) => ({ label, description: `Plant ${label}` }));
  const questions = [{ question: "Which tree?", header: "Tree", multiSelect: false, options }];
  const { env, requests } = await realAgent("claude", ({ text, run }) => {
    if (!text.includes("Answer from")) return { name: "AskUserQuestion", arguments: { questions } };
    return text.includes("planted 42") ? "Done." : run("echo Hazel > a.txt; echo planted $((6 * 7))");
  });
  repo.env = env;
  const run = async () => summaryOf(await repo.start("run", "--json", "--agent", "claude", "--verify", "true").ended);
  expect((await run()).needsYou).toMatchObject([
    { reason: "question", detail: "Which tree?", options: ["Ash", "Hazel"] },
  ]);
  repo.json("answer", "a", "2");
  await run();
  expect([outcomes(repo, "a"), JSON.stringify(requests.at(-1).messages)]).toEqual([
    ["asked", "landed"],
    expect.stringContaining("AskUserQuestion"),
  ]);
});
