import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import fc from "fast-check";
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
} from "./support/run.ts";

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
    await startRunner(repo, out, "--exec", WRITE, "--verify", KILL_RUNNER);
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

  test("at any of many points, every task lands exactly once, and no process or worktree is left", async () => {
    const { repo, out } = runProject();
    const ids = Array.from({ length: 12 }, (_, index) => `t${index}`);
    writeTasks(
      repo,
      Object.fromEntries(ids.map((id, index) => [id, { dependsOn: index < 4 ? [] : [ids[index - 4]] }])),
    );
    // A git that kills the runner just before or after the call that the fuse names.
    const git = execSync("command -v git", { encoding: "utf8" }).trim();
    const shim = `#!/bin/sh
      echo >> "$OUT/calls"; read -r at when < "$OUT/fuse"
      [ "$(wc -l < "$OUT/calls")" -ge "$at" ] && mkdir "$OUT/blown" 2>/dev/null || exec ${git} "$@"
      [ "$when" = after ] || ${KILL_RUNNER}
      ${git} "$@"; status=$?
      [ "$when" = before ] || ${KILL_RUNNER}
      exit $status`;
    out.write("bin/git", shim, { mode: 0o755 });
    const plainPath = repo.env.PATH;
    repo.env.PATH = `${out.path("bin")}:${plainPath}`;
    const agent = `sleep 600 & echo $! >> "$OUT/pids"; ${WRITE}`;
    const flags = ["--exec", agent, "--verify", "true", "-j", "3"];

    let kills = 0;
    for (const [at, when] of fc.sample(
      fc.tuple(fc.noBias(fc.integer({ min: 8, max: 70 })), fc.constantFrom("before", "after")),
      25,
    )) {
      for (const name of ["calls", "blown"]) rmSync(out.path(name), { recursive: true, force: true });
      out.write("fuse", `${at} ${when}\n`);
      const { status, signal, stderr } = await startRunner(repo, out, ...flags);
      if (status === 0) break;
      expect(signal, stderr).toBe("SIGKILL");
      kills++;
    }
    repo.env.PATH = plainPath;
    const last = runJson(repo, "--retries", "0", ...flags);

    expect(kills).toBeGreaterThan(5);
    expect(last).toMatchObject({ status: 0, unlanded: [] });
    expect(landedIds(repo).toSorted()).toEqual(ids.toSorted());
    expect(repo.git("status", "--porcelain")).toBe("?? .coppice/");
    expect(pidsIn(out.path("pids")).filter(isRunning)).toEqual([]);
    expect(attemptBranches(repo)).toEqual([]);
    expectNoWorktrees(repo);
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
