import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  attemptBranches,
  expectNoWorktrees,
  gate,
  isRunning,
  landedIds,
  outcomes,
  pidsIn,
  runJson,
  runProject,
  statuses,
  summaryOf,
  WRITE,
  writeTasks,
} from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

/** Starts a run whose first attempt at `a` writes its file, leaves a child running, and stops at a gate. */
async function runHeldAtGate(tasks, ...flags) {
  const { repo, out } = runProject();
  writeTasks(repo, tasks);
  const { wait, reached } = gate();
  const linger = `sleep 600 & echo $! >> "$OUT/pids"; echo $$ >> "$OUT/pids"; ${wait}`;
  const agent = `cat > "$OUT/prompt"; ${WRITE}; [ $COPPICE_TASK_ID.$COPPICE_ATTEMPT != a.1 ] || { ${linger}; }`;
  const run = repo.start("run", "--json", "--exec", agent, ...flags);
  const release = await reached();
  return { repo, out, run, release, survivors: () => pidsIn(out.path("pids")).filter(isRunning) };
}

describe("a change from outside", () => {
  test.each([
    ["cancel", "cancelled"],
    ["block", "blocked"],
    ["done --force", "done"],
  ])("%s ends the agent, lands nothing and keeps its work", async (command, status) => {
    const { repo, run, survivors } = await runHeldAtGate({ a: {} });
    repo.json(...command.split(" "), "a");
    const summary = summaryOf(await run.ended);
    expect(statuses(repo)).toEqual({ a: status });
    expect(landedIds(repo)).toEqual([]);
    expect(repo.git("show", `${summary.unlanded[0].branch}:a.txt`)).toBe("a");
    expect(survivors()).toEqual([]);
  });

  test("deleting a task's file calls its attempt off", async () => {
    const { repo, run } = await runHeldAtGate({ a: {} });
    rmSync(repo.path(".coppice/tasks/a.md"));
    await run.ended;
    expect(landedIds(repo)).toEqual([]);
  });

  test("an edit starts the task again with its new text, and an added task is run", async () => {
    const { repo, out, run } = await runHeldAtGate({ a: {} }, "--retries", "0", "-j", "1");
    const added = repo.add("Added", "-p", "0");
    repo.write(".coppice/tasks/a.md", `${repo.read(".coppice/tasks/a.md")}Use tabs.\n`);
    expect(summaryOf(await run.ended).status).toBe(0);
    expect(outcomes(repo, "a")).toEqual(["edited", "landed"]);
    expect(repo.json("log", "a").attempts[1].transcript[0].text).toContain("Use tabs.");
    expect(landedIds(repo)).toEqual(["a", added]);
    expect(out.read("prompt")).toContain("# Added");
  });

  test("a task that a person holds is left to them", () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {} });
    repo.json("claim", "a", "--as", "someone");
    expect(runJson(repo, "--exec", WRITE)).toMatchObject({ status: 1, unfinished: [{ reason: "is held by someone" }] });
  });
});

describe("controlling a run", () => {
  test("Ctrl-C ends the agents' process groups and reopens their tasks at no cost", async () => {
    const { repo, run, survivors } = await runHeldAtGate({ a: {}, b: { dependsOn: ["a"] } }, "--retries", "0");
    run.child.kill("SIGINT");
    expect(summaryOf(await run.ended)).toMatchObject({ status: 1, stopped: "Interrupted." });
    expect(survivors()).toEqual([]);
    expect(statuses(repo)).toEqual({ a: "open", b: "open" });
    expectNoWorktrees(repo);

    expect(runJson(repo, "--exec", "test -e a.txt && touch $COPPICE_TASK_ID.more", "--retries", "0").status).toBe(0);
    expect(attemptBranches(repo)).toEqual([]);
  });

  test("pause lets the attempt under way land, and starts nothing until resume", async () => {
    const { repo, run, release } = await runHeldAtGate({ a: {}, b: { dependsOn: ["a"] } });
    repo.json("pause");
    await release();
    await run.printed(/landed +a[\s\S]*Paused|Paused[\s\S]*landed +a/);
    expect(statuses(repo)).toEqual({ a: "done", b: "open" });
    repo.json("resume");
    expect(summaryOf(await run.ended).status).toBe(0);
    expect(repo.error("pause").code).toBe("not_found");
  });

  test("--watch stays for new tasks", async () => {
    const { repo } = runProject();
    const run = repo.start("run", "--watch", "--exec", WRITE);
    await run.printed(/Waiting for new tasks/);
    const id = repo.add("Late");
    await run.printed(/landed[\s\S]*Waiting for new tasks/);
    run.child.kill("SIGTERM");
    expect((await run.ended).status).toBe(0);
    expect(landedIds(repo)).toEqual([id]);
  });

  test("--budget stops the run, and the summary adds up what agents reported", () => {
    const spender = scriptedAgent([{ run: WRITE }, { spend: { inputTokens: 100, outputTokens: 10, costUsd: 0.6 } }]);
    const { repo } = runProject({ agents: { spender } });
    writeTasks(repo, { a: {}, b: {}, c: {} });
    const summary = runJson(repo, "--agent", "spender", "--budget", "1", "-j", "1");
    expect(summary).toMatchObject({ status: 1, usage: { inputTokens: 200, outputTokens: 20, costUsd: 1.2 } });
    expect(summary.stopped).toContain("budget of $1");
    expect(statuses(repo)).toEqual({ a: "done", b: "done", c: "open" });
    expect(repo.json("log", "a").usage.costUsd).toBe(0.6);
    expect(runJson(repo, "--exec", WRITE, "--budget", "1").stderr).toContain("reports no cost");
  });
});

describe("an agent in trouble", () => {
  test("that hangs, babbles for ever, crashes or floods is ended with the reason, and the rest land", () => {
    const agents = {
      hung: scriptedAgent([{ hang: "for ever" }]),
      endless: { exec: "while echo busy; do sleep 0.2; done" },
      crashing: scriptedAgent([{ stderr: "Segmentation fault" }, { exit: 139 }]),
      flooding: { exec: `yes | head -c 100000000; ${WRITE}` },
    };
    const failing = runProject({ agents, retries: 0 }).repo;
    writeTasks(failing, { crashing: { agent: "crashing" }, flooding: { agent: "flooding" } });
    const summary = runJson(failing, "--exec", "true");
    expect(statuses(failing)).toEqual({ crashing: "failed", flooding: "done" });
    expect(failing.json("show", "crashing").evidence).toMatch(/139[\s\S]*Segmentation fault/);
    expect(summary.stderr.length).toBeLessThan(5000);

    for (const [name, flag, reason] of [
      ["hung", "--idle-timeout", /silent/],
      ["endless", "--timeout", /stopped/],
    ]) {
      const { repo } = runProject({ agents, retries: 0 });
      writeTasks(repo, { a: {} });
      runJson(repo, "--agent", name, flag, "500ms");
      expect(repo.json("log", "a").attempts).toMatchObject([
        { outcome: "timed_out", detail: expect.stringMatching(reason) },
      ]);
    }
  });

  test("with a rate limit is waited for, at no cost in retries", () => {
    const { repo } = runProject({ retries: 0 });
    writeTasks(repo, { a: {} });
    expect(runJson(repo, "--exec", `[ $COPPICE_ATTEMPT -gt 2 ] || exit 75; ${WRITE}`).status).toBe(0);
    expect(outcomes(repo, "a")).toEqual(["rate_limited", "rate_limited", "landed"]);
  });

  test.each([
    ["a rate limit that does not pass", "exit 75", /still rate limited/],
    ["an expired login", "echo 'OAuth token has expired'; exit 1", /token has expired/],
    ["a program that has gone", "true; no-such-program", /not found/],
  ])("with %s stops the run, and fails no task", (_, agent, cause) => {
    const { repo } = runProject({ retries: 0, backoff: "1ms" });
    writeTasks(repo, { a: {}, b: {}, c: {} });
    expect(runJson(repo, "--exec", agent, "-j", "2").stopped).toMatch(cause);
    expect(statuses(repo)).toEqual({ a: "open", b: "open", c: "open" });
  });
});
