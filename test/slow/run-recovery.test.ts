import { existsSync, mkdirSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { expectNothingLeft, filesOn, scripted } from "../support/attempts.ts";
import { Repo } from "../support/repo.ts";
import {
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

const KILL_RUNNER = 'kill -9 "$(cat "$OUT/runner")"';

function startRunner(repo, out, ...flags) {
  const run = repo.start("run", "--json", "--retries", "0", ...flags);
  out.write("runner", `${run.child.pid}`);
  return run.ended;
}

describe("after kill -9", () => {
  test("during an agent's turn, the agent is ended, and the next run goes on from its work", async () => {
    const { repo, out } = runProject();
    writeTasks(repo, { a: {} });
    await startRunner(repo, out, "--exec", `echo half > work; sleep 600 & echo $! > "$OUT/pids"; ${KILL_RUNNER}; wait`);
    await expect.poll(() => pidsIn(out.path("pids")).filter(isRunning), { timeout: 60_000 }).toEqual([]);

    expect(runJson(repo, "--exec", "echo rest >> work", "--retries", "0").status).toBe(0);

    expect(repo.read("work")).toBe("half\nrest\n");
    expectNoWorktrees(repo);
  });

  test("during the check, the work is checked again and no agent is asked twice", async () => {
    const { repo, out } = runProject();
    writeTasks(repo, { a: {} });
    await startRunner(repo, out, "--exec", WRITE, "--verify", `test ! -e a.txt || ${KILL_RUNNER}`);
    expect(runJson(repo, "--exec", "false", "--verify", "true")).toMatchObject({ status: 0, attempts: 0 });
    expect(landedIds(repo)).toEqual(["a"]);
  });

  test("between landing and marking done, the landing is recognised", async () => {
    const { repo, out } = runProject();
    writeTasks(repo, { a: {} });
    repo.write(".git/hooks/post-merge", `#!/bin/sh\n${KILL_RUNNER}\n`, { mode: 0o755 });
    await startRunner(repo, out, "--exec", WRITE);
    expect([landedIds(repo), statuses(repo)]).toEqual([["a"], { a: "review" }]);

    expect(runJson(repo, "--exec", "false").status).toBe(0);
    expect([landedIds(repo), outcomes(repo, "a")]).toEqual([["a"], ["landed"]]);
  });

  test("of both the run and its fast-forward, the checkout is repaired and the user's changes stay", async () => {
    const { repo, out } = runProject({}, { ".gitattributes": "z filter=trap\n", first: "old\n", mine: "old\n" });
    writeTasks(repo, { a: {} });
    repo.write("mine", "unsaved\n");
    // Git runs the filter when it has written the files before `z`, and holds the index's lock.
    const trap = `if [ "$PWD" = ${repo.dir} ] && mkdir "$OUT/sprung"; then ${KILL_RUNNER}; kill -9 0; fi; cat`;
    repo.git("config", "filter.trap.smudge", trap);
    await startRunner(repo, out, "--exec", "echo new | tee first more z");
    expect([existsSync(repo.path(".git/index.lock")), repo.read("more")]).toEqual([true, "new\n"]);

    expect(runJson(repo, "--exec", "false").status).toBe(0);
    expect(repo.git("status", "--porcelain")).toBe("M mine\n?? .coppice/");
    expect([repo.read("z"), repo.read("mine")]).toEqual(["new\n", "unsaved\n"]);
  });

  test("while a worktree is being made, and on a machine whose name has changed since, the next run carries on", async () => {
    const { repo, out } = runProject({}, { ".gitattributes": "z filter=trap\n", z: "old\n" });
    writeTasks(repo, { a: {} });
    repo.git("config", "filter.trap.smudge", `if mkdir "$OUT/sprung"; then ${KILL_RUNNER} $PPID; fi; cat`);
    expect((await startRunner(repo, out, "--exec", WRITE)).signal).toBe("SIGKILL");

    // As if another run had been killed as it began.
    const unborn = repo.path(".git/coppice/supervisors/.r-unborn");
    mkdirSync(unborn);
    utimesSync(unborn, 0, 0);
    out.write("rename.cjs", 'require("node:os").hostname = () => "another-name";');
    repo.env.NODE_OPTIONS = `--require ${out.path("rename.cjs")}`;
    expect(runJson(repo, "--exec", WRITE, "--retries", "0").status).toBe(0);
    expect(filesOn(repo)).toEqual([".gitattributes", "a.txt", "z"]);
    expectNothingLeft(repo);
  });
});

describe("a run", () => {
  test("survives its cache being deleted during a turn and during a check, and lands no deletion", () => {
    const { repo, out } = runProject({ landingWait: "100s" });
    const clearOnce = (name) => `if mkdir "$OUT/${name}"; then rm -rf "$XDG_CACHE_HOME"; fi`;
    const agent = scripted(repo, out, {
      turn: `${clearOnce("turn")}; mkdir -p "$PWD"; echo 1 > "$PWD/turn"`,
      check: "echo 1 > check",
    });
    const verify = `if [ -e check ]; then ${clearOnce("check")}; fi; test -e README.md`;
    expect(runJson(repo, ...agent, "--verify", verify, "-j", "1", "--retries", "0")).toMatchObject({ status: 0 });
    expect([filesOn(repo), existsSync(out.path("check"))]).toEqual([["README.md", "check", "turn"], true]);
    expectNothingLeft(repo);
  });

  test("clears away read-only folders, between attempts and at its end", () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {}, b: {} });
    const agent = `mkdir -p $COPPICE_TASK_ID/deep; touch $COPPICE_TASK_ID/deep/file; chmod -R a-w $COPPICE_TASK_ID`;
    expect(runJson(repo, "--exec", agent, "-j", "1")).toMatchObject({ status: 0, attempts: 2 });
    expectNothingLeft(repo);
  });

  test("goes on after an error in one attempt, whose files are set aside", () => {
    const { repo, out } = runProject({}, { ".gitattributes": "bad filter=broken\n" });
    for (const [key, value] of [
      ["required", "true"],
      ["clean", "false"],
    ])
      repo.git("config", `filter.broken.${key}`, value);
    const agent = scripted(repo, out, { bad: "echo Precious > bad", good: "echo 1 > good" });
    const { status, unfinished } = runJson(repo, ...agent, "-j", "1");

    expect([status, statuses(repo)]).toEqual([1, { bad: "blocked", good: "done" }]);
    const [, folder] = /its files are in (\S+)\./.exec(unfinished[0].reason);
    expect(new Repo(folder).read("bad")).toBe("Precious\n");
  });

  test("exits 1 when the files of its tasks are stashed away", async () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {}, b: { dependsOn: ["a"] } });
    const { wait, reached } = gate();
    const run = repo.start("run", "--json", "--exec", `${wait}; ${WRITE}`);
    const release = await reached();
    repo.git("stash", "-u");
    await release();
    const { status, unfinished } = summaryOf(await run.ended);
    expect([status, unfinished.map(({ id }) => id).toSorted()]).toEqual([1, ["a", "b"]]);
  });
});

describe("two runs on one repository", () => {
  test("share the tasks, and land each once", async () => {
    const { repo, out } = runProject();
    const ids = Array.from({ length: 10 }, (_, index) => `t${index}`);
    writeTasks(repo, Object.fromEntries(ids.map((id) => [id, {}])));
    const { wait, reached } = gate();
    const agent = `echo $COPPICE_TASK_ID >> "$OUT/begun"; [ $COPPICE_TASK_ID != t0 ] || ${wait}; ${WRITE}`;
    const first = repo.start("run", "--json", "--exec", agent, "--verify", "true", "-j", "1");
    const release = await reached();
    const second = repo.start("run", "--json", "--exec", agent, "--verify", "true", "-j", "2");
    await second.printed(/landed/);
    await release();

    const summaries = (await Promise.all([first.ended, second.ended])).map(summaryOf);
    expect(summaries.map(({ status }) => status)).toEqual([0, 0]);
    expect(out.read("begun").trim().split("\n").toSorted()).toEqual(ids);
    expect(landedIds(repo).toSorted()).toEqual(ids);
    expectNoWorktrees(repo);
  });

  test("one takes over the other's task when that dies", async () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {}, b: {} });
    const { wait, reached } = gate();
    const first = repo.start("run", "--exec", wait, "-j", "1");
    await reached();
    const second = repo.start("run", "--exec", WRITE);
    await second.printed(/landed +b/);
    first.child.kill("SIGKILL");
    expect((await second.ended).status).toBe(0);
    expect(landedIds(repo)).toEqual(["b", "a"]);
  });
});
