import { appendFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { expectNoWorktrees, outcomes, runJson, runProject, statuses, writeTasks } from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

test("a task loses ten races at no cost in retries, and no more", () => {
  const { repo } = runProject({ retries: 0 });
  writeTasks(repo, { a: {} });
  const person = `cd ${repo.dir} && echo "person $COPPICE_ATTEMPT" > README.md && git commit -qm Meanwhile README.md`;
  runJson(repo, "--exec", `echo agent > README.md; ${person}`);
  expect(outcomes(repo, "a")).toEqual(Array(11).fill("conflict"));
  expect(statuses(repo)).toEqual({ a: "failed" });
});

describe("a retry", () => {
  const WORK = [{ run: 'echo "$COPPICE_ATTEMPT" > "$COPPICE_TASK_ID.txt"' }, { run: "coppice done $COPPICE_TASK_ID" }];
  const worker = (script = {}) => scriptedAgent({ turns: [{ steps: [...WORK, { report: true }] }], ...script });

  /** How each attempt's last conversation was opened, as its agent tells it. */
  function openings(repo, id) {
    return repo.json("log", id).attempts.map(({ transcript }) => {
      const received = JSON.parse(transcript.findLast(({ type }) => type === "message").text);
      const { method, params } = received.find(({ params }) => params.cwd);
      const model = received.find(({ params }) => params.configId === "model")?.params.value;
      return { method, cwd: params.cwd, id: received.at(-1).params.sessionId, model };
    });
  }

  test("goes on in the same conversation and folder while other tasks run, and the last one escalates afresh", () => {
    const { repo } = runProject({ agent: "it", agents: { it: worker() }, escalate: { model: "m-1" }, flakyRetries: 0 });
    writeTasks(repo, { a: {}, b: {}, c: {}, d: {} });
    expect(runJson(repo, "-j", "2", "--verify", "! grep -q '[12]' a.txt").status).toBe(0);
    const [first, second, last] = openings(repo, "a");
    expect(second).toEqual({ ...first, method: "session/resume" });
    expect([first.model, last]).toMatchObject([undefined, { method: "session/new", model: "m-1" }]);
  });

  test("goes on after a person's rejection, in a later run", () => {
    const { repo } = runProject({ agent: "it", agents: { it: worker() } });
    writeTasks(repo, { a: {} });
    runJson(repo, "--review=human");
    repo.json("reject", "a", "-m", "Again");
    expect(runJson(repo).status).toBe(0);
    const [first, second] = openings(repo, "a");
    expect(second).toEqual({ ...first, method: "session/resume" });
    expectNoWorktrees(repo);
  });

  test("goes on after a conflict", () => {
    const { repo } = runProject({ agent: "it", retries: 0 });
    const person = `cd ${repo.dir} && echo theirs > a.txt && git add a.txt && git commit -qm Meanwhile`;
    const steps = [...WORK, { run: `[ $COPPICE_ATTEMPT = 2 ] || (${person})` }, { report: true }];
    appendFileSync(repo.path(".coppice/config.yaml"), stringify({ agents: { it: scriptedAgent(steps) } }));
    writeTasks(repo, { a: {} });
    runJson(repo);
    expect(outcomes(repo, "a")).toEqual(["conflict", "landed"]);
    const [first, second] = openings(repo, "a");
    expect(second).toEqual({ ...first, method: "session/resume" });
  });

  test.each([
    ["cannot resume", { capabilities: {} }],
    ["has lost the conversation", { errors: { "session/resume": { code: -32000, message: "No such session" } } }],
    [
      "fails on the old conversation",
      {
        turns: [
          { when: "going on", steps: [{ fail: { message: "Bad history" } }] },
          { steps: [...WORK, { report: true }] },
        ],
      },
    ],
  ])("starts afresh, within the same attempt, with an agent that %s", (_, script) => {
    const { repo } = runProject({ agent: "it", agents: { it: worker(script) }, flakyRetries: 0 });
    writeTasks(repo, { a: {} });
    runJson(repo, "--verify", "! grep -q 1 a.txt");
    expect(outcomes(repo, "a")).toEqual(["check_failed", "landed"]);
    expect(openings(repo, "a")[1].method).toBe("session/new");
  });
});
