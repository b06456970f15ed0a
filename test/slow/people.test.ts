import { existsSync, readFileSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { Repo } from "../support/repo.ts";
import {
  attemptBranches,
  expectNoWorktrees,
  gate,
  outcomes,
  runJson,
  runProject,
  statuses,
  summaryOf,
  WRITE,
  writeTasks,
} from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

test("a question survives kill -9, and can be answered with no run in between", async () => {
  const { repo } = runProject({ retries: 0 });
  writeTasks(repo, { a: {} });
  const turn = gate();
  const run = repo.start("run", "--exec", `echo half > half.txt; coppice ask a "Which digest?"; ${turn.wait}`);
  await turn.reached();
  run.child.kill("SIGKILL");
  await run.ended;
  expect(repo.json("report")).toMatchObject({
    stopped: expect.stringContaining("killed"),
    needsYou: [{ reason: "question", detail: "Which digest?" }],
  });
  repo.json("answer", "a", "The longer one");
  expect(runJson(repo, "--exec", `grep -q "The longer one" && ${WRITE}`).status).toBe(0);
  expect(repo.git("ls-files", "*.txt")).toBe("a.txt\nhalf.txt");
});

test("an agent that cannot be steered is told when it would stop, in the same attempt", async () => {
  const turn = gate();
  const turns = [
    { when: "in memory", steps: [{ write: "a.txt", text: "memory" }] },
    { steps: [{ write: "a.txt", text: "redis" }, { run: turn.wait }] },
  ];
  const { repo } = runProject({ agent: "mine", agents: { mine: scriptedAgent({ turns }) } });
  writeTasks(repo, { a: {} });
  const run = repo.start("run", "--json");
  const goOn = await turn.reached();
  repo.json("note", "a", "Keep it in memory");
  await goOn();
  await run.ended;
  expect([outcomes(repo, "a"), repo.read("a.txt")]).toEqual([["landed"], "memory"]);
});

test("a note during the check holds the work back, and a note before an accept does not", async () => {
  const check = gate();
  const { repo } = runProject({ verify: `if grep -qs redis a.txt; then ${check.wait}; fi` });
  writeTasks(repo, { a: {} });
  const run = repo.start("run", "--json", "--exec", 'grep -q "in memory" && echo memory > a.txt || echo redis > a.txt');
  const goOn = await check.reached();
  repo.json("note", "a", "Keep it in memory");
  await goOn();
  expect([summaryOf(await run.ended).status, repo.read("a.txt")]).toEqual([0, "memory\n"]);

  writeTasks(repo, { b: {} });
  repo.run("run", "--review=human", "--exec", WRITE);
  repo.json("note", "b", "Looks right");
  expect(repo.json("accept", "b").status).toBe("done");
});

test("land takes work from its branch, and passes no verdict on a weakened test", () => {
  const files = {
    "sum.test.js": 'const { test } = require("node:test");\ntest("adds", () => {});\ntest("carries", () => {});\n',
  };
  const { repo, out } = runProject({ retries: 0, verify: "node --test" }, files);
  repo.env.XDG_DATA_HOME = out.path("data");
  writeTasks(repo, { a: {}, b: {} });
  repo.run("run", "--exec", `${WRITE}; false`);
  expect(repo.json("land", "a").task.status).toBe("done");

  const mine = new Repo(repo.json("take", "b").path, repo.env);
  mine.write("sum.test.js", files["sum.test.js"].replace(/.*carries.*\n/, ""));
  expect(repo.error("land", "b").message).toMatch(/still in review[\s\S]*carries/);
  expect(repo.json("report").needsYou).toMatchObject([{ id: "b", reason: "review", next: "coppice accept b" }]);
  repo.json("accept", "b");
  expect([repo.git("ls-files", "*.txt"), existsSync(mine.dir)]).toEqual(["a.txt\nb.txt", false]);
});

test("a worktree that holds a stash stays after its work has landed", () => {
  const { repo, out } = runProject();
  repo.env.XDG_DATA_HOME = out.path("data");
  writeTasks(repo, { a: {} });
  const mine = new Repo(repo.json("take", "a").path, repo.env);
  expect(repo.error("land", "a").message).toContain("no work to land");
  mine.write("README.md", "an idea");
  mine.git("stash");
  mine.write("a.txt", "mine");
  expect(repo.run("land", "a").stderr).toContain("holds more than has landed");
  expect([repo.read("a.txt"), mine.git("stash", "list")]).toEqual(["mine", expect.stringContaining("stash@{0}")]);
});

test("undo that is killed after the revert has landed reverts nothing twice", async () => {
  const { repo } = runProject();
  writeTasks(repo, { a: {} });
  runJson(repo, "--exec", WRITE);
  const hook = gate();
  repo.write(".git/hooks/post-merge", `#!/bin/sh\nrm "$0"; ${hook.wait}\n`, { mode: 0o755 });
  const undoing = repo.start("undo", "a", "-m", "Wrong");
  const goOn = await hook.reached();
  undoing.child.kill("SIGKILL");
  await goOn();
  await undoing.ended;
  expect(repo.json("undo", "a", "-m", "Wrong").task.status).toBe("open");
  expect(repo.git("log", "--format=%s").split("\n")).toEqual(['Revert "a"', "a", "Start"]);
});

test("a detached run goes on without its terminal, refuses where the caller can see, and stops as at Ctrl-C", async () => {
  const { repo } = runProject();
  writeTasks(repo, { a: {} });
  expect(repo.error("run", "--detach", "--agent", "nobody")).toMatchObject({
    code: "usage",
    message: expect.stringContaining("nobody"),
  });
  expect(repo.error("stop").code).toBe("not_found");
  const turn = gate();
  const { run, log } = repo.json("run", "--detach", "--exec", `${WRITE}; ${turn.wait}`);
  await turn.reached();
  expect(repo.json("report").running).toEqual([{ id: "a", title: "a", stage: "working", run }]);
  expect(repo.error("clean", "--force").code).toBe("busy");
  expect(repo.json("stop").runs).toEqual([run]);
  await expect.poll(() => readFileSync(log, "utf8"), { timeout: 30_000 }).toContain("Stopped early: Interrupted.");
  expect([statuses(repo), attemptBranches(repo).length, repo.json("report").stopped]).toEqual([
    { a: "open" },
    1,
    "Interrupted.",
  ]);
  expectNoWorktrees(repo);
});

test("clean lists before it removes, and never takes unfinished work or task files", () => {
  const { repo } = runProject({ retries: 0 });
  writeTasks(repo, { dropped: {}, failed: {} });
  repo.run("run", "--exec", `${WRITE}; false`);
  repo.json("cancel", "dropped");
  const [spent, unfinished] = attemptBranches(repo);
  const transcripts = [spent, unfinished].map((branch) =>
    repo.path(`.git/coppice/attempts/${branch.split(".")[1]}.jsonl`),
  );
  for (const path of transcripts) utimesSync(path, 0, 0);

  expect(repo.json("clean")).toMatchObject({
    removed: false,
    kept: [unfinished],
    items: [{ name: transcripts[0] }, { name: spent }],
  });
  expect(attemptBranches(repo)).toHaveLength(2);
  repo.json("clean", "--force");
  expect([attemptBranches(repo), transcripts.map(existsSync)]).toEqual([[unfinished], [false, true]]);
  repo.json("clean", "--all", "--force");
  expect(repo.git("for-each-ref", "--format=%(refname:short)").split("\n")).toEqual([unfinished, "main"]);
  expect([".git/coppice", ".coppice/tasks/failed.md"].map((path) => existsSync(repo.path(path)))).toEqual([
    false,
    true,
  ]);
});

test("scan can add drafts, which are not ready", () => {
  const { repo } = runProject({}, { "a.js": "// TODO: cache this\n" });
  repo.json("scan", "--draft");
  expect([repo.json("list"), repo.json("ready")]).toMatchObject([[{ kind: "draft" }], []]);
});

/** A project with the task `a`, which the person has taken. */
function taking(settings, files) {
  const { repo, out } = runProject(settings, files);
  repo.env.XDG_DATA_HOME = out.path("data");
  writeTasks(repo, { a: {} });
  const take = () => new Repo(repo.json("take", "a").path, repo.env);
  return { repo, take, mine: take() };
}

test("an agent goes on from a person's edits once they give the task back, and the folder goes when that lands", () => {
  const { repo, mine } = taking();
  mine.write("hand.txt", "mine");
  expect(repo.json("report").taken).toEqual([{ id: "a", path: mine.dir }]);
  repo.json("release", "a");
  expect(runJson(repo, "--exec", `test -e hand.txt && ${WRITE}`).status).toBe(0);
  expect([repo.git("ls-files", "*.txt"), existsSync(mine.dir)]).toEqual(["a.txt\nhand.txt", false]);
});

test("an old folder never takes the place of an agent's later work, and its own later edits are kept", () => {
  const { repo, take, mine } = taking();
  mine.write("a.txt", "half");
  repo.json("release", "a");
  repo.run("run", "--review=human", "--exec", "echo whole > a.txt");
  mine.write("late.txt", "an afterthought");
  expect(repo.error("land", "a").message).toContain("without your last edits");
  expect(take().read("a.txt")).toBe("whole\n");
  repo.json("land", "a");
  expect([repo.read("a.txt"), mine.read("late.txt")]).toEqual(["whole\n", "an afterthought"]);
});

test("work by hand that meets a conflict is given again with markers, and then lands", () => {
  const { repo, take, mine } = taking({}, { "a.txt": "first\n" });
  mine.write("a.txt", "by hand\n");
  repo.write("a.txt", "on the target\n");
  repo.commit("Change it");
  expect(repo.error("land", "a").message).toMatch(/conflicts[\s\S]*coppice take a/);
  mine.write("late.txt", "an afterthought");
  const again = take();
  expect([again.read("a.txt"), existsSync(mine.dir)]).toEqual([
    expect.stringMatching(/on the target[\s\S]*by hand/),
    false,
  ]);
  expect(repo.json("take", "a")).toMatchObject({ path: again.dir, conflicts: ["a.txt"] });
  again.write("a.txt", "both\n");
  expect(repo.json("take", "a").conflicts).toEqual([]);
  repo.json("land", "a");
  expect([repo.read("a.txt"), repo.read("late.txt")]).toEqual(["both\n", "an afterthought"]);
});

test("work that is taken out of a section does not land with the rest, and rejected work does not land unseen", () => {
  const { repo, out } = runProject({ retries: 0 });
  repo.env.XDG_DATA_HOME = out.path("data");
  writeTasks(repo, { s: { kind: "project" }, one: { parent: "s" }, two: { parent: "s", dependsOn: ["one"] } });
  repo.run("run", "--grouped", "--review=human", "--exec", "echo half > two.txt");
  repo.json("reject", "s", "-m", "Not like that");
  expect(repo.error("land", "two").message).toContain("was rejected");
  expect(new Repo(repo.json("take", "two").path, repo.env).read("two.txt")).toBe("half\n");
  repo.run("run", "--grouped", "--exec", "echo one > one.txt");
  expect(repo.git("ls-files", "*.txt")).toBe("one.txt");
});
