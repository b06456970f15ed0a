import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { gate, outcomes, runJson, runProject, statuses, summaryOf, WRITE, writeTasks } from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

/** A shell command that counts its turns in `$TURN`. */
const counting = (command) => `echo >> "$OUT/turns"; TURN=$(($(wc -l < "$OUT/turns"))); ${command}`;
const BROKEN = 'echo "Gateway $$ is being moved"; exit 1';

function backlog(settings, ...ids) {
  const { repo, out } = runProject({ backoff: "1ms", jobs: 1, ...settings });
  writeTasks(repo, Object.fromEntries(ids.map((id) => [id, {}])));
  return { repo, out };
}

test("a stated reset is waited for, in place of the backoff", () => {
  const { repo, out } = backlog({ backoff: "1h", retries: 0 }, "a");
  const agent = `node -p 'Date.now()' >> "$OUT/times"; [ $TURN = 1 ] || { ${WRITE}; exit; }
    echo "You've hit your usage limit. Try again in 1.5 seconds."; exit 1`;
  expect(runJson(repo, "--exec", counting(agent)).status).toBe(0);
  const [first, second] = out.read("times").split("\n");
  expect(second - first).toBeGreaterThan(1500);
});

test("an agent that is not installed, or has no login, gives way to a fallback", () => {
  const agents = {
    missing: { command: ["no-such-agent-program"] },
    locked: scriptedAgent([{ fail: { code: -32000, message: "Log in" } }]),
    spare: { exec: WRITE },
  };
  const { repo } = backlog({ agents, agent: "missing", fallback: ["locked", "spare"], backoff: "1h" }, "a", "b");
  expect(runJson(repo).status).toBe(0);
  expect([outcomes(repo, "a"), outcomes(repo, "b")]).toEqual([["unavailable", "unavailable", "landed"], ["landed"]]);
});

describe("an error that nothing explains", () => {
  test("gives the tasks that met it their retries back, and is waited out", () => {
    const { repo, out } = backlog({ retries: 1 }, "a", "b", "c");
    const agent = `[ $TURN -gt 4 ] || { ${BROKEN}; }; cat >> "$OUT/prompts"; ${WRITE}`;
    expect(runJson(repo, "--exec", counting(agent)).status).toBe(0);
    expect(outcomes(repo, "a")).toEqual(["agent_failed", "agent_failed", "unavailable", "landed"]);
    expect(out.read("prompts")).not.toMatch(/Gateway|Sent back/);
  });

  test("stops the run if it does not pass, with no task failed", () => {
    const { repo } = backlog({ retries: 0, jobs: 2 }, "a", "b", "c", "d", "e");
    expect(runJson(repo, "--exec", BROKEN).stopped).toMatch(/is being moved\nThe same error ended its turns at/);
    expect(new Set(Object.values(statuses(repo)))).toEqual(new Set(["open"]));
  });

  test("is the fault of the tasks that alone meet it, which do not hold up the rest", () => {
    const { repo } = backlog({ retries: 0 }, "a", "b", "c");
    runJson(repo, "--exec", `[ $COPPICE_TASK_ID = c ] || { ${BROKEN}; }; ${WRITE}`);
    expect(statuses(repo)).toEqual({ a: "failed", b: "failed", c: "done" });
  });

  test.each([
    ["the agent changed a file", { exec: `${WRITE}; ${BROKEN}` }],
    ["it is a test's report", { exec: "echo '1 test failed'; exit 1" }],
    ["the agent ran out of tokens", scriptedAgent([{ fail: { message: "Prompt is too long" } }])],
  ])("is each task's own when %s", (_, agent) => {
    const { repo } = backlog({ retries: 0, agent: "it", agents: { it: agent } }, "a", "b");
    expect(runJson(repo).attempts).toBe(2);
    expect(statuses(repo)).toEqual({ a: "failed", b: "failed" });
  });

  test("is the environment's on retries that add nothing to the work that they were given", () => {
    const { repo } = backlog({ retries: 0 }, "a", "b");
    runJson(repo, "--exec", `${WRITE}; exit 1`);
    repo.json("reopen", "a", "b");
    runJson(repo, "--exec", BROKEN);
    expect(statuses(repo)).toEqual({ a: "open", b: "open" });
  });
});

describe("a reviewer's outage", () => {
  const ACCEPT = "coppice accept $COPPICE_TASK_ID";
  function review(exec, settings, ...ids) {
    const agents = { judge: { exec: counting(exec) }, spare: { exec: ACCEPT } };
    const { repo } = backlog({ agents, reviewer: { agent: "judge" }, ...settings }, ...ids);
    expect(runJson(repo, "--exec", WRITE, "--review")).toMatchObject({ status: 0, attempts: ids.length });
    return outcomes(repo, "a");
  }

  test("is waited out", () => {
    expect(review(`[ $TURN -gt 3 ] || exit 75; ${ACCEPT}`, {}, "a")).toEqual([
      "landed",
      ...Array(3).fill("rate_limited"),
      "reviewed",
    ]);
  });

  test("hands the review to a fallback", () => {
    expect(review("exit 75", { fallback: ["spare"], backoff: "1h" }, "a").at(-1)).toBe("reviewed");
  });

  test("that nothing explains leaves no work waiting for a person", () => {
    expect(review(`[ $TURN -gt 3 ] || { ${BROKEN}; }; ${ACCEPT}`, {}, "a", "b").at(-1)).toBe("reviewed");
  });
});

test.each(["agent", "check"])(
  "a machine that sleeps during the %s neither times it out nor loses the task",
  async (step) => {
    const limits = { timeout: "1500ms", idleTimeout: "1500ms", verifyTimeout: "1500ms", lease: "1s" };
    const { repo } = backlog({ retries: 0, flakyRetries: 0, ...limits }, "a");
    const { wait, reached } = gate();
    const [agent, check] = step === "agent" ? [`${wait}; ${WRITE}`, "true"] : [WRITE, `test ! -e a.txt || ${wait}`];
    const run = repo.start("run", "--json", "--exec", agent, "--verify", check);
    const release = await reached();
    onTestFinished(() => void run.child.kill("SIGCONT"));
    run.child.kill("SIGSTOP");
    // Here the passing of time is itself the event.
    await sleep(2000);
    run.child.kill("SIGCONT");
    expect(repo.json("show", "a").assignee).toBe("coppice-run");
    await release();
    expect(summaryOf(await run.ended)).toMatchObject({ status: 0, attempts: 1 });
  },
);
