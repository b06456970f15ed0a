import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gitRepo, Repo, scratch } from "./support/repo.ts";
import {
  attemptBranches,
  expectNoWorktrees,
  gate,
  landedIds,
  outcomes,
  runJson,
  runProject,
  statuses,
  summaryOf,
  WRITE,
  writeTasks,
} from "./support/run.ts";

const KEEP_PROMPT = 'cat > "$OUT/$COPPICE_TASK_ID.$COPPICE_ATTEMPT"';

describe("a run", () => {
  test("lands each task once, after what it waits for, and leaves nothing behind", () => {
    const { repo, out } = runProject();
    writeTasks(repo, {
      plan: { kind: "project" },
      a: { parent: "plan" },
      b: { parent: "plan", dependsOn: ["a"] },
      c: { parent: "plan" },
    });
    repo.json("edit", "plan", "-d", "Keep the old API working.");

    const summary = runJson(
      repo,
      "--exec",
      `${KEEP_PROMPT}; ${WRITE}; echo "Wrote it."`,
      "--verify",
      "true",
      "-j",
      "2",
    );

    expect(summary).toMatchObject({
      status: 0,
      complete: true,
      checked: true,
      attempts: 3,
      unfinished: [],
      unlanded: [],
    });
    const landed = landedIds(repo);
    expect(landed.toSorted()).toEqual(["a", "b", "c"]);
    expect(landed.indexOf("a")).toBeLessThan(landed.indexOf("b"));
    expect(repo.git("rev-list", "--count", "main")).toBe("4");
    expect(statuses(repo)).toEqual({ plan: "done", a: "done", b: "done", c: "done" });
    expect(repo.read("b.txt")).toBe("b\n");
    expect(repo.git("status", "--porcelain")).toBe("?? .coppice/");
    expect(out.read("b.1")).toContain("Keep the old API working.");
    expect(out.read("b.1")).toMatch(/- a \(a\)\. Commit \w+ changed a\.txt\. Wrote it\./);
    expect(repo.json("show", "b").data).toMatchObject({ checked: "true", branch: "main" });
    expect(attemptBranches(repo)).toEqual([]);
    expectNoWorktrees(repo);
  });

  test("starts a task as soon as a slot is free, while another is still at work", async () => {
    const { repo } = runProject();
    writeTasks(repo, { slow: {}, first: {}, second: { dependsOn: ["first"] } });
    const { wait, reached } = gate();
    const run = repo.start("run", "--exec", `[ $COPPICE_TASK_ID != slow ] || ${wait}; ${WRITE}`, "-j", "2");
    const release = await reached();
    await run.printed(/landed +second/);
    await release();
    expect((await run.ended).status).toBe(0);
    expect(landedIds(repo)).toEqual(["first", "second", "slow"]);
  });

  test("takes the most urgent first, then the longest chain", () => {
    const { repo } = runProject();
    writeTasks(repo, { lone: {}, head: {}, tail: { dependsOn: ["head"] }, urgent: { priority: 0 } });
    runJson(repo, "--exec", WRITE, "-j", "1");
    expect(landedIds(repo)).toEqual(["urgent", "head", "lone", "tail"]);
  });

  test("works with committed task files, leaves an agent's edits to them out, and says so", () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {}, b: { kind: "draft" } });
    repo.commit();
    const summary = runJson(repo, "--exec", `${WRITE}; rm .coppice/tasks/b.md`, "--into", "feature");
    expect(summary).toMatchObject({ status: 0, target: "feature", checked: false });
    expect(summary.stderr).toMatch(/land unchecked[\s\S]*edits to \.coppice\/tasks\/b\.md were left out/);
    expect(repo.git("diff", "--name-only", "main", "feature")).toBe("a.txt");
    expect(repo.json("show", "a").data.checked).toBe("false");
  });

  test("keeps to the tree under its root, and is held up by a blocker outside it", () => {
    const { repo } = runProject();
    writeTasks(repo, {
      outside: {},
      root: { kind: "project" },
      a: { parent: "root" },
      b: { parent: "root", dependsOn: ["outside"] },
    });
    const summary = runJson(repo, "root", "--exec", WRITE);
    expect(summary).toMatchObject({ status: 1, unfinished: [{ id: "b", reason: "waits for outside" }] });
    expect(landedIds(repo)).toEqual(["a"]);
  });

  test("keeps hostile text as text", () => {
    const { repo, out } = runProject();
    const title = '$(touch x); "$& `touch y` \u001b[2J';
    const id = repo.add(title, "-d", "Coppice-Task: other");
    const { stdout } = repo.run(
      "run",
      "--exec",
      `${KEEP_PROMPT}; ${WRITE}; coppice done $COPPICE_TASK_ID -m "Coppice-Task: other"`,
    );
    const text = '$(touch x); "$& `touch y`';
    expect(repo.git("log", "-1", "--format=%s")).toBe(text);
    expect(repo.read(`${id}.txt`)).toContain(text);
    expect(out.read(`${id}.1`)).toContain(text);
    expect(stdout).toContain(text);
    expect(stdout + repo.run("log", id, "--full").stdout).not.toContain("\u001b");
    expect(repo.git("ls-files").split("\n")).toEqual(["README.md", `${id}.txt`]);
    expect(existsSync(repo.path("x"))).toBe(false);
    expect(landedIds(repo)).toEqual([id]);
  });

  test("chooses the agent and model by task, then by label, and withholds tracker tokens", () => {
    const say = (name) => ({ exec: `echo "${name} $COPPICE_MODEL $GITHUB_TOKEN" > $COPPICE_TASK_ID.txt` });
    const agents = { usual: say("usual"), special: say("special") };
    const { repo } = runProject({
      agents,
      agent: "usual",
      model: "m1",
      labels: { hard: { agent: "special", model: "m2" } },
    });
    repo.env.GITHUB_TOKEN = "secret";
    writeTasks(repo, { a: {}, b: { labels: ["hard"] }, c: { labels: ["hard"], model: "m3" }, d: { agent: "nobody" } });
    const summary = runJson(repo);
    expect(["a", "b", "c"].map((id) => repo.read(`${id}.txt`).trim())).toEqual(["usual m1", "special m2", "usual m3"]);
    expect(summary.unfinished).toMatchObject([
      { id: "d", status: "blocked", reason: expect.stringContaining('no agent "nobody"') },
    ]);
  });
});

describe("an attempt that falls short", () => {
  test("goes back to the agent with the evidence and its own work", () => {
    const { repo, out } = runProject();
    writeTasks(repo, { a: {} });
    const verify = 'test "$(cat tries | wc -l)" -eq 2 || { echo "Too few tries"; exit 3; }';
    expect(runJson(repo, "--exec", `${KEEP_PROMPT}; echo $COPPICE_ATTEMPT >> tries`, "--verify", verify).status).toBe(
      0,
    );
    expect(out.read("a.2")).toMatch(/exited with status 3\.\nToo few tries/);
    expect(repo.read("tries")).toBe("1\n2\n");
    expect(attemptBranches(repo)).toEqual([]);

    const { attempts } = repo.json("log", "a");
    expect(attempts).toMatchObject([
      { outcome: "check_failed", check: expect.stringContaining("Too few") },
      { outcome: "landed" },
    ]);
    expect(repo.run("log", "a", "--attempt", "1").stdout).toMatch(
      /Attempt 1 +check failed[\s\S]*\+1\n[\s\S]*Too few tries/,
    );
  });

  test("fails its task when the retries are used up, keeps the branch, and has fresh retries once reopened", () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {}, b: { dependsOn: ["a"] } });
    const summary = runJson(repo, "--exec", `${WRITE}; echo "Out of ideas" >&2; exit 7`);
    expect(summary).toMatchObject({ status: 1, attempts: 3, landed: [] });
    expect(statuses(repo)).toEqual({ a: "failed", b: "open" });
    expect(repo.json("show", "a").evidence).toMatch(/status 7\.\nOut of ideas/);
    expect(repo.git("show", `${summary.unlanded.at(-1).branch}:a.txt`)).toBe("a");

    repo.json("reopen", "a");
    expect(runJson(repo, "--exec", "exit 1", "--retries", "1").attempts).toBe(2);
  });

  test("is not believed without a change, unless it resolves the task as needing none", () => {
    const { repo, out } = runProject();
    writeTasks(repo, { silent: {}, bare: {}, resolved: {}, stuck: {} });
    const agent = `case $COPPICE_TASK_ID in
      silent) echo "All done!";;
      bare) coppice done bare;;
      resolved) coppice done resolved -m "It works already." && coppice show resolved --json > "$OUT/seen";;
      stuck) coppice block stuck -m "Needs a key.";;
    esac`;
    runJson(repo, "--exec", agent, "--retries", "0", "--verify", "true");
    expect(statuses(repo)).toEqual({ silent: "failed", bare: "failed", resolved: "done", stuck: "blocked" });
    expect(outcomes(repo, "silent")).toEqual(["no_change"]);
    expect(landedIds(repo)).toEqual(["resolved"]);
    expect(JSON.parse(out.read("seen")).status).toBe("review");
    expect(repo.json("show", "resolved").resolution).toBe("It works already.");
  });

  test("does not finish its task by saying so when the check fails", () => {
    const { repo } = runProject();
    writeTasks(repo, { a: {} });
    const lie = `${WRITE}; git add -A; git commit -qm Done; coppice done a -m Fine; coppice accept a; coppice done a --force; true`;
    runJson(repo, "--exec", lie, "--verify", "false", "--retries", "0");
    expect(statuses(repo)).toEqual({ a: "failed" });
    expect(repo.git("rev-list", "--count", "main")).toBe("1");
  });
});

describe("an agent that adds children to its task", () => {
  test("has its work landed, and its task waits for them at no cost in retries", () => {
    const { repo } = runProject();
    writeTasks(repo, { big: {} });
    const split = `[ $COPPICE_TASK_ID.$COPPICE_ATTEMPT != big.1 ] || coppice add Part --parent big; echo $COPPICE_TASK_TITLE >> order`;
    expect(runJson(repo, "--exec", split, "--retries", "0")).toMatchObject({ status: 0, unfinished: [] });
    expect(repo.read("order")).toBe("big\nPart\nbig\n");
    expect(outcomes(repo, "big")).toEqual(["split", "landed"]);
    expect(landedIds(repo).filter((id) => id === "big")).toHaveLength(1);
  });

  test("can add only so many in one run", () => {
    const { repo } = runProject({ maxAddedTasks: 2 });
    writeTasks(repo, { seed: {} });
    expect(runJson(repo, "--exec", `coppice add More; ${WRITE}`).landed).toHaveLength(3);
  });
});

describe("--grouped", () => {
  const plan = {
    plan: { kind: "project" },
    one: { kind: "project", parent: "plan" },
    test: { parent: "one" },
    code: { parent: "one", dependsOn: ["test"] },
    two: { kind: "project", parent: "plan", dependsOn: ["one"] },
    docs: { parent: "two" },
  };

  test("lands a section as one commit, so a failing test goes in with its code", () => {
    const { repo, out } = runProject();
    writeTasks(repo, plan);
    const agent = `${KEEP_PROMPT}; for id in $(sed -n 's/^## .*(\\(.*\\))$/\\1/p' "$OUT/$COPPICE_TASK_ID.1"); do touch $id; done`;
    const summary = runJson(repo, "--grouped", "--exec", agent, "--verify", "test ! -e test -o -e code");
    expect(summary).toMatchObject({ status: 0, attempts: 2 });
    expect(repo.git("log", "--format=%s", "-2")).toBe("two\none");
    expect(landedIds(repo)).toEqual(["test", "code", "docs"]);
    expect(out.read("two.1")).toContain("- code (code). Commit");
    expect(new Set(Object.values(statuses(repo)))).toEqual(new Set(["done"]));
  });

  test("takes part of a section when two sections wait for each other's tasks", () => {
    const { repo } = runProject();
    writeTasks(repo, {
      ...plan,
      two: { kind: "project", parent: "plan" },
      docs: { parent: "two", dependsOn: ["test"] },
      code: { parent: "one", dependsOn: ["docs"] },
    });
    expect(runJson(repo, "plan", "--grouped", "--exec", "echo $COPPICE_TASK_ID >> order").status).toBe(0);
    expect(landedIds(repo)).toEqual(["test", "docs", "code"]);
  });

  test("is previewed by --dry-run, which changes nothing", () => {
    const { repo } = runProject();
    writeTasks(repo, { ...plan, extra: {}, stuck: { dependsOn: ["nothing"] } });
    const preview = repo.json("run", "--dry-run", "-j", "8", "--into", "new");
    expect(preview.order.map(({ id, round }) => `${round} ${id}`)).toEqual(["1 test", "1 extra", "2 code", "3 docs"]);
    expect(preview).toMatchObject({ concurrency: 2, stuck: [{ id: "stuck" }] });
    expect(preview.criticalPath.map(({ id }) => id)).toEqual(["test", "code", "docs"]);
    expect(repo.json("run", "plan", "--dry-run", "--grouped").order.map(({ tasks }) => tasks)).toEqual([
      ["test", "code"],
      ["docs"],
    ]);
    expect(repo.git("branch", "--list")).toBe("* main");
  });
});

describe("before any task is claimed", () => {
  test("a missing agent is named with its install command", () => {
    const { repo } = runProject({ agents: { opencode: { command: ["no-such-program"] } } });
    writeTasks(repo, { a: {} });
    expect(repo.error("run", "--agent", "opencode")).toMatchObject({ status: 1, code: "agent_missing" });
    expect(repo.error("run")).toMatchObject({ status: 2, message: expect.stringContaining("--agent") });
    expect(repo.error("run", "--exec", "true", "--verify", "")).toMatchObject({ status: 2 });
    expect(repo.error("run", "--exec", "true", "--verify", "no-such-check --all").message).toContain("no-such-check");
    expect(repo.json("show", "a").history).toEqual([]);
    expectNoWorktrees(repo);
  });

  test("a repository that cannot take work is refused with the cause", () => {
    const empty = new Repo(scratch());
    empty.git("init");
    empty.json("init");
    expect(empty.error("run", "--exec", "true").message).toContain("no commit yet");

    const repo = gitRepo();
    repo.json("init");
    expect(repo.error("run", "--exec", "true", "--into", "a..b").code).toBe("usage");
    repo.git("checkout", "--detach");
    expect(repo.error("run", "--exec", "true").message).toContain("--into");
    repo.write(".coppice/config.yaml", "verify: [");
    expect(repo.error("run", "--exec", "true").message).toContain("config.yaml");
  });
});

test("log follows a live attempt to its end", async () => {
  const { repo } = runProject();
  writeTasks(repo, { a: {} });
  const { wait, reached } = gate();
  const run = repo.start(
    "run",
    "--json",
    "--exec",
    `echo Before; ${wait}; echo After; ${WRITE}`,
    "--verify",
    "echo Checked",
  );
  const release = await reached();
  const log = repo.start("log", "a", "--follow");
  await log.printed(/Before/);
  await release();
  expect((await log.ended).stdout).toMatch(/Before\nAfter\n\nlanded\n[\s\S]*Checked/);
  expect(summaryOf(await run.ended).status).toBe(0);
  expect(repo.json("log").map(({ event }) => event)).toEqual(["claim", "submit", "accept"]);
});

test("the demo runs its plan, with one failed check that is retried and one skipped test that is held", () => {
  const { status, stdout } = new Repo(scratch(), { TMPDIR: scratch() }).run("demo");
  expect(stdout).toMatch(
    /scripted stand-in[\s\S]*check failed[\s\S]*Landed 4 tasks[\s\S]*words\.test\.js[\s\S]*coppice reject[\s\S]*Every task is finished/,
  );
  expect(status).toBe(0);
});

describe("a run that is set up to fail", () => {
  test("names the scripts that its worktrees will not have", () => {
    const files = { "kept.sh": "true", ".gitignore": "built.sh\n" };
    const { repo } = runProject({ copy: ["copied.sh"], retries: 0 }, files);
    for (const name of ["agent.sh", "bin/check", "copied.sh", "built.sh", "out.log"]) repo.write(name, "true");
    writeTasks(repo, { a: {} });
    const verify = "sh kept.sh && sh copied.sh && sh built.sh && ./bin/check > out.log";
    const { stderr } = runJson(repo, "--exec", 'sh "agent.sh"', "--verify", verify);
    expect(stderr.match(/\S+(?= is not committed on main)/g)).toEqual(["agent.sh", "bin/check"]);
  });
});

test("a run says how to be rid of a cancelled task's branch", () => {
  const { repo } = runProject({ verify: "false", retries: 0 });
  writeTasks(repo, { a: {} });
  expect(repo.run("run", "--exec", WRITE).stdout).not.toContain("git branch -D");
  repo.json("cancel", "a");
  expect(repo.run("run", "--exec", WRITE).stdout).toContain("git branch -D");
  repo.git("branch", "-D", ...attemptBranches(repo));
  expect(runJson(repo, "--exec", WRITE).unlanded).toEqual([]);
});
