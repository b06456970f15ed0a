import { expect, it } from "vitest";
import { attemptBranches, gate, landedIds, outcomes, statuses, summaryOf, writeTasks } from "./run.ts";
import { scriptedAgent } from "./scripted-agent.ts";

/**
 * What a run gets from any executor. `open` gives a project whose attempts are carried out by the agent
 * that its settings define, and `run`, which starts a run of it.
 */
export function executorContract(open) {
  const withAgent = (agent, settings = {}) => open({ agent: "it", agents: { it: agent }, ...settings });

  it("brings back files, the transcript and the cost, whatever characters they hold", async () => {
    const odd = "é 漢 \u0000 \\u0000 '";
    const { repo, run } = await withAgent(
      scriptedAgent([
        { write: "dir/naïve name.bin", text: odd },
        { run: "rm README.md" },
        { say: odd },
        { spend: { inputTokens: 7, outputTokens: 3, costUsd: 0.25 } },
      ]),
    );
    writeTasks(repo, { "t-a": {} });
    expect(summaryOf(await run().ended)).toMatchObject({ status: 0, usage: { costUsd: 0.25, inputTokens: 7 } });
    expect(repo.read("dir/naïve name.bin")).toBe(odd);
    expect(repo.git("ls-files", "README.md")).toBe("");
    const [attempt] = repo.json("log", "t-a").attempts;
    expect(attempt.transcript).toContainEqual(expect.objectContaining({ type: "message", text: odd }));
  });

  it("gives the agent its code as it is now, and task tools that are bound to its task", async () => {
    const { repo, run } = await withAgent(
      scriptedAgent({
        turns: [
          { when: "# Review", steps: [{ call: "review_task", args: { verdict: "accept" } }] },
          { when: "# Found on the way", steps: [{ write: "second" }] },
          {
            when: "return 42",
            steps: [
              { call: "add_task", args: { title: "Found on the way" } },
              { call: "complete_task", args: { resolution: "It was right already" } },
            ],
          },
        ],
      }),
    );
    repo.write("sum.js", "function sum() {\n  return 41;\n}\n");
    const id = repo.add("Check the sum", "--at", "sum.js#sum");
    repo.write("sum.js", "function sum() {\n  return 42;\n}\n");
    repo.commit();
    expect(summaryOf(await run().ended).status).toBe(0);
    expect(repo.json("show", id).resolution).toBe("It was right already");
    expect(repo.json("list", "--all", "--file", "sum.js").map(({ title }) => title)).toContain("Found on the way");
  });

  it("gives a conflict back with its markers, on top of what landed", async () => {
    const stop = gate();
    const exec = `if [ $COPPICE_ATTEMPT = 1 ]; then echo agent > README.md; ${stop.wait}
      else grep -c '^[<=>]' README.md > markers; echo both > README.md; fi`;
    const { repo, run } = await withAgent({ exec });
    writeTasks(repo, { "t-a": {} });
    const running = run();
    const release = await stop.reached();
    repo.write("README.md", "person\n");
    repo.git("commit", "-m", "Meanwhile", "README.md");
    await release();
    await running.ended;
    expect(outcomes(repo, "t-a")).toEqual(["conflict", "landed"]);
    expect([repo.read("markers"), repo.read("README.md")]).toEqual(["3\n", "both\n"]);
  });

  it("goes on with a conversation after an outage, and counts its cost once", async () => {
    const offline = { message: "Internal error", data: { errorKind: "server_error" } };
    const turns = [
      { when: "going on", steps: [{ write: "made" }, { spend: { costUsd: 3 } }] },
      { steps: [{ spend: { costUsd: 1 } }, { fail: offline }] },
    ];
    const { repo, run } = await withAgent(scriptedAgent({ turns }), { retries: 0 });
    writeTasks(repo, { "t-a": {} });
    expect(summaryOf(await run().ended)).toMatchObject({ status: 0, usage: { costUsd: 3 } });
    expect(outcomes(repo, "t-a")).toEqual(["unavailable", "landed"]);
  });

  it("hands over to a fallback while the agent has no login, and back once it has", async () => {
    const agents = {
      it: { exec: `test -e spare || { echo 'Please run /login'; exit 1; }; touch own` },
      spare: { exec: "touch spare; sleep 1" },
    };
    const { repo, run } = await open({ agent: "it", agents, fallback: ["spare"], backoff: "1s", retries: 0 });
    writeTasks(repo, { "t-a": {}, "t-b": { dependsOn: ["t-a"] } });
    expect(summaryOf(await run().ended).status).toBe(0);
    expect(repo.git("ls-files")).toBe("README.md\nown\nspare");
  });

  it("ends an agent at the run's time limit, and keeps what it made", async () => {
    const { repo, run } = await withAgent({ exec: "echo half > made; sleep 600" }, { retries: 0 });
    writeTasks(repo, { "t-a": {} });
    await run("--timeout", "2s").ended;
    expect(outcomes(repo, "t-a")).toEqual(["timed_out"]);
    expect(repo.git("show", `${attemptBranches(repo)[0]}:made`)).toBe("half");
  });

  it("stops an agent once the budget is spent", async () => {
    const steps = [{ spend: { costUsd: 2 } }, { write: "a" }, { hang: "until cancelled" }];
    const { repo, run } = await withAgent(scriptedAgent(steps));
    writeTasks(repo, { "t-a": {} });
    expect(summaryOf(await run("--budget", "1").ended)).toMatchObject({ status: 1, usage: { costUsd: 2 } });
    expect(statuses(repo)).toEqual({ "t-a": "open" });
  });

  it("leaves out edits to task files, and holds a change to the settings for a person", async () => {
    const exec = `mkdir -p .coppice/tasks; echo x > .coppice/tasks/t-x.md; echo "verify: 'true'" > .coppice/config.yaml`;
    const { repo, run } = await withAgent({ exec });
    writeTasks(repo, { "t-a": {} });
    expect((await run().ended).stderr).toContain(".coppice/tasks/t-x.md were left out");
    expect(statuses(repo)).toEqual({ "t-a": "review" });
    expect(landedIds(repo)).toEqual([]);
  });
}
