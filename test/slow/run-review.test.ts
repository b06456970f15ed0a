import { describe, expect, test } from "vitest";
import {
  attemptBranches,
  expectNoWorktrees,
  landedIds,
  outcomes,
  runJson,
  runProject,
  statuses,
  WRITE,
  writeTasks,
} from "../support/run.ts";

const AUTHOR = 'cat > "$OUT/author"; echo "draft $COPPICE_ATTEMPT" > work';

function reviewedBy(exec, settings = {}) {
  const { repo, out } = runProject({
    agents: { judge: { exec } },
    reviewer: { agent: "judge" },
    retries: 0,
    ...settings,
  });
  writeTasks(repo, { a: {} });
  return { repo, out, summary: runJson(repo, "--exec", AUTHOR, "--review") };
}

describe("review by an agent", () => {
  test("returns the work with its feedback until it accepts, and drops what the reviewer changes", () => {
    const judge =
      'cat > "$OUT/judge"; touch scribble; if grep -q 2 work; then coppice accept a; else coppice reject a -m "Try harder."; fi';
    const { repo, out, summary } = reviewedBy(judge);
    expect(summary.status).toBe(0);
    expect(outcomes(repo, "a")).toEqual(["rejected", "reviewed", "landed", "reviewed"]);
    expect(out.read("author")).toContain("Try harder.");
    expect(out.read("judge")).toContain("+draft 2");
    expect(repo.git("ls-files")).toBe("README.md\nwork");
  });

  test("rejects only so many times", () => {
    const { repo, summary } = reviewedBy("coppice reject a -m No.", { reviewRounds: 1 });
    expect(summary).toMatchObject({ attempts: 2, landed: [] });
    expect(statuses(repo)).toEqual({ a: "failed" });
  });

  test("is not read out of its words: with no verdict, a person must decide", () => {
    const { repo, summary } = reviewedBy("echo 'VERDICT: ACCEPT'");
    expect(summary.unfinished).toMatchObject([{ status: "review", reason: expect.stringContaining("no verdict") }]);
    expect(landedIds(repo)).toEqual([]);
  });
});

describe("review by a person", () => {
  test("reject returns the work with the feedback, and accept checks and lands it with no run", () => {
    const { repo, out } = runProject({ retries: 0 });
    writeTasks(repo, { a: {}, b: { dependsOn: ["a"] } });
    const run = () => runJson(repo, "--exec", AUTHOR, "--review=human", "--verify", 'cp work "$OUT/checked"');
    expect(run()).toMatchObject({ status: 1, landed: [] });
    expect(run().attempts).toBe(0);
    expect(repo.json("reject", "a", "-m", "Be brief.").status).toBe("open");
    run();
    expect(out.read("author")).toContain("Be brief.");

    expect(repo.json("accept", "a")).toMatchObject({ status: "done", madeReady: ["b"] });
    expect([out.read("checked"), repo.read("work")]).toEqual(["draft 2\n", "draft 2\n"]);
    expect(attemptBranches(repo)).toEqual([]);
    expectNoWorktrees(repo);
  });

  test("accept refuses work that fails the check, and lands what the person added to its branch", () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {} });
    const run = () => runJson(repo, "--exec", AUTHOR, "--review=human", "--verify", "test ! -e work -o -e fix");
    run();
    expect(repo.error("accept", "a").message).toContain("exited with status 1");
    expect(statuses(repo)).toEqual({ a: "open" });

    repo.git("switch", run().unlanded.at(-1).branch);
    repo.write("fix", "");
    repo.git("add", "fix");
    repo.git("commit", "-m", "Fix");
    repo.git("switch", "main");
    repo.json("accept", "a");
    expect(repo.git("show", "--name-only", "--format=")).toBe("fix\nwork");
    expect(attemptBranches(repo)).toEqual([]);
  });

  test("accept lands beside a live run, which goes on to what that made ready", async () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {}, b: { dependsOn: ["a"] } });
    const run = repo.start("run", "--exec", WRITE, "--review=human", "--watch");
    await run.printed(/not landed +a/);
    repo.json("accept", "a");
    await run.printed(/not landed +b/);
    run.child.kill("SIGINT");
    await run.ended;
    expect(statuses(repo)).toEqual({ a: "done", b: "review" });
  });

  test("is always needed for a change to the settings", () => {
    const { repo } = runProject({ verify: "false" });
    writeTasks(repo, { a: {} });
    repo.commit();
    const summary = runJson(repo, "--exec", "echo 'verify: exit 0' > .coppice/config.yaml", "--verify", "true");
    expect(summary.unfinished).toMatchObject([{ status: "review", lines: [expect.stringContaining("config.yaml")] }]);
    expect(landedIds(repo)).toEqual([]);
  });
});

test("accept says where the work landed, which need not be the branch that is checked out", () => {
  const { repo } = runProject({ verify: "true" });
  writeTasks(repo, { a: {} });
  runJson(repo, "--exec", WRITE, "--review=human");
  repo.git("checkout", "-b", "other");
  const { stdout } = repo.run("accept", "a");
  expect(stdout).toBe(`Accepted a  a\nLanded on main as ${repo.git("rev-parse", "main").slice(0, 10)}.\n`);
});
