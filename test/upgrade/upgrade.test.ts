import { rmSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { expectNothingLeft, filesOn, scripted, storedAttempts } from "../support/attempts.ts";
import { gitRepo, Repo, scratch } from "../support/repo.ts";
import { gate, isRunning, landedIds, outcomes, pidsIn, runJson, statuses, WRITE, writeTasks } from "../support/run.ts";
import { buildLastRelease } from "./release.ts";

let release: string;
beforeAll(() => {
  release = buildLastRelease();
});

/** One project, as `old` through the last release and as `repo` through this one. */
function oldProject(settings = {}, files?) {
  const out = new Repo(scratch());
  const repo = gitRepo(files, { OUT: out.dir, XDG_CACHE_HOME: out.path("cache") });
  const old = new Repo(repo.dir, repo.env, release);
  old.json("init");
  repo.write(".coppice/config.yaml", stringify({ backoff: "20ms", landingWait: "1ms", retries: 0, ...settings }));
  return { old, repo, out };
}

async function killAt({ reached }, old, ...args) {
  const run = old.start(...args);
  await reached();
  run.child.kill("SIGKILL");
  await run.ended;
}

test("history, work in review, a failed attempt's branch and a killed run all carry on", async () => {
  const settings = { setup: "mkdir -p tools; touch made tools/made", copy: ["local"], verify: "test ! -e wrong" };
  const { old, repo, out } = oldProject(settings, { ".gitignore": "*.gen\n", "README.md": "Old\n" });
  repo.write("local", "Mine\n");
  runJson(old, ...scripted(old, out, { landed: WRITE, failed: `${WRITE}; touch wrong` }));
  runJson(old, ...scripted(old, out, { waiting: WRITE, amended: WRITE, rejected: WRITE }), "--review=human");
  repo.git("switch", repo.git("branch", "--list", "--format=%(refname:short)", "coppice/amended*"));
  repo.write("fix", "");
  repo.git("add", "fix");
  repo.git("commit", "-m", "Fix");
  repo.git("switch", "main");
  old.json("note", "waiting", "Looks close.");
  const turn = gate();
  const killed = `echo 1 > committed; git add committed; git commit -qm Half; echo New > README.md
    echo half | tee killed.txt notes.gen; echo $$ > "$OUT/pids"; ${turn.wait}`;
  await killAt(turn, old, "run", ...scripted(old, out, { killed }));
  const ids = ["landed", "failed", "waiting", "amended", "rejected", "killed"];
  const look = (through) =>
    ids.map((id) => through.json("show", id)).map(({ status, notes, data }) => ({ status, notes, data }));
  const before = look(old);

  expect(look(repo)).toEqual(before);
  expect([outcomes(repo, "landed"), outcomes(repo, "failed")]).toEqual([["landed"], ["check_failed"]]);
  expect(repo.run("log", "waiting").stdout).toContain("coppice/waiting");
  expect(old.error("list").code).toBe("newer_version");

  repo.json("accept", "waiting", "amended");
  repo.json("reject", "rejected", "-m", "Again.");
  repo.json("reopen", "failed");
  const agent = scripted(repo, out, {
    failed: "rm wrong",
    rejected: "echo again >> rejected.txt",
    killed: "cat notes.gen >> killed.txt",
  });
  expect(runJson(repo, ...agent)).toMatchObject({ status: 0, unlanded: [] });

  expect(landedIds(repo).toSorted()).toEqual(ids.toSorted());
  expect(filesOn(repo)).toEqual(
    [".gitignore", "README.md", "committed", "fix", ...ids.map((id) => `${id}.txt`)].toSorted(),
  );
  expect(["README.md", "killed.txt", "rejected.txt"].map((path) => repo.read(path))).toEqual([
    "New\n",
    "half\nhalf\n",
    "rejected\nagain\n",
  ]);
  expect(pidsIn(out.path("pids")).filter(isRunning)).toEqual([]);
  expectNothingLeft(repo);
});

test("work that was held, or whose run was killed during the check or a retry, lands", async () => {
  const { old, repo, out } = oldProject({ retries: 1 });
  repo.write("held.txt", "In the way\n");
  runJson(old, ...scripted(old, out, { held: WRITE }));
  const [check, turn] = [gate(), gate()];
  const agent = scripted(old, out, {
    checked: WRITE,
    retried: `[ $COPPICE_ATTEMPT != 1 ] || { echo 1 > first; exit 1; }; echo 2 > second; ${turn.wait}`,
  });
  const both = { reached: () => Promise.all([check.reached(), turn.reached()]) };
  await killAt(both, old, "run", ...agent, "--verify", check.wait, "-j", "2");
  rmSync(repo.path("held.txt"));

  expect(runJson(repo, "--exec", WRITE, "--verify", "true")).toMatchObject({ status: 0, attempts: 1 });
  expect(filesOn(repo)).toEqual(["README.md", "checked.txt", "first", "held.txt", "retried.txt", "second"]);
  expectNothingLeft(repo);
});

test("a run that was killed during its set-up leaves no work", async () => {
  const setup = gate();
  const { old, repo } = oldProject({ setup: `touch made; ${setup.wait}` });
  writeTasks(old, { a: {} });
  await killAt(setup, old, "run", "--exec", WRITE);
  repo.write(".coppice/config.yaml", "setup: touch made\n");

  expect(runJson(repo, "--exec", WRITE).status).toBe(0);
  expect(filesOn(repo)).toEqual(["README.md", "a.txt"]);
  expectNothingLeft(repo);
});

test("an agent that outlived its run loses nothing that it wrote after the upgrade, and lands no copied file", async () => {
  const { old, repo, out } = oldProject({ copy: ["secret"] });
  repo.write("secret", "Mine\n");
  const [first, second] = [gate(), gate()];
  const agent = scripted(old, out, { a: `echo 1 > before; ${first.wait}; echo 2 > after; ${second.wait}` });
  const run = old.start("run", ...agent);
  const release = await first.reached();
  run.child.kill("SIGKILL");
  await run.ended;
  repo.json("list");
  await release();
  await second.reached();

  expect(runJson(repo, "--exec", WRITE).status).toBe(0);
  expect(filesOn(repo)).toEqual(["README.md", "a.txt", "after", "before"]);
});

test("a live run of the last release is left to finish", async () => {
  const { old, repo } = oldProject();
  writeTasks(old, { a: {} });
  const { wait, reached } = gate();
  const run = old.start("run", "--exec", `${wait}; ${WRITE}`);
  const release = await reached();
  expect(repo.error("list")).toMatchObject({ code: "busy", message: expect.stringContaining(`${run.child.pid}`) });
  await release();

  expect((await run.ended).status).toBe(0);
  expect(statuses(repo)).toEqual({ a: "done" });
  expect(storedAttempts(repo)).toMatchObject([{ state: { name: "ended", ending: { outcome: "landed" } } }]);
});

test("output that the release wrote into history is shown here, and no longer synced or exported", () => {
  const { old, repo } = oldProject({ retries: 1 });
  const remote = new Repo(scratch());
  remote.git("init", "--bare");
  repo.git("remote", "add", "origin", remote.dir);
  writeTasks(repo, { agent: {}, check: {} });
  const failIf = (name) => `test ! -e ${name}.txt || { cat "$OUT/words"; false; }`;
  new Repo(repo.env.OUT).write("words", "printed words\n");
  runJson(old, "--exec", `${WRITE}; ${failIf("agent")}`, "--verify", failIf("check"));
  old.json("sync");
  const onBranch = () => remote.git("grep", "-h", "", "coppice/state");
  expect(onBranch()).toContain("printed words");

  expect(repo.run("sync").stderr).toContain("held output or secrets for 2 tasks");

  expect(onBranch() + repo.run("export").stdout).not.toContain("printed words");
  for (const id of ["agent", "check"]) expect(repo.json("show", id).resolution).toContain("printed words");
});
