import { describe, expect, test } from "vitest";
import { landedIds, outcomes, runJson, runProject, statuses, WRITE, writeTasks } from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

const TURN = 'echo >> "$OUT/turns"';
const hook = (repo, name, script) => repo.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`t${index}`, {}]));

describe("the trial", () => {
  test("says which step fails, and a run that could land nothing starts no agent", () => {
    const { repo } = runProject({ setup: "echo No registry; test -e online" });
    writeTasks(repo, many(2));
    const steps = (...flags) =>
      JSON.parse(repo.run("check", "--json", ...flags).stdout).steps.map(({ name, ok }) => `${name} ${ok}`);
    expect(steps()).toEqual(["setup false"]);
    expect(runJson(repo, "--exec", WRITE)).toMatchObject({
      status: 1,
      attempts: 0,
      stopped: expect.stringContaining("No registry"),
    });

    repo.write("online", "");
    repo.commit();
    hook(repo, "pre-commit", "echo The linter is missing; false");
    expect(steps()).toEqual(["setup true", "commit false"]);
    expect(runJson(repo, "--exec", WRITE)).toMatchObject({
      attempts: 0,
      stopped: expect.stringContaining("linter is missing"),
    });

    hook(repo, "pre-commit", "true");
    expect(steps("--verify", "false")).toEqual(["setup true", "commit true", "check false"]);
    expect(repo.run("check", "--verify", "false").status).toBe(1);
    expect(repo.json("check", "--verify", "true").ok).toBe(true);
    expect(repo.git("rev-list", "--count", "--all")).toBe("2");
  });

  test("does not check again what has passed", () => {
    const { repo, out } = runProject({ verify: 'echo >> "$OUT/checks"' });
    writeTasks(repo, many(2));
    runJson(repo, "t0", "--exec", WRITE);
    expect(out.read("checks")).toHaveLength(2);
    runJson(repo, "--exec", WRITE);
    expect(out.read("checks")).toHaveLength(3);
  });

  test("uses the project's usual check, which init names, unless none is asked for", () => {
    const { repo } = runProject({ retries: 0 }, { "package.json": '\ufeff{"scripts":{"test":"test ! -e t0.txt"}}' });
    writeTasks(repo, many(1));
    expect(repo.json("init").found).toEqual({ setup: [], check: "npm test", hooks: [] });
    expect(runJson(repo, "--exec", WRITE)).toMatchObject({ checked: true, landed: [] });
    repo.json("reopen", "t0");
    expect(runJson(repo, "--exec", WRITE, "--no-verify")).toMatchObject({ checked: false, complete: true });
  });

  test("does not take a broken manifest for a project without tests", () => {
    const { repo } = runProject({}, { "package.json": '{"scripts":{"test":"true",}}' });
    expect(repo.run("check")).toMatchObject({ status: 1, stdout: expect.stringContaining("JSON") });
  });
});

describe("a failure that is not the work's", () => {
  test("by chance lands at the second try, and is named as flaky", () => {
    const { repo } = runProject({
      verify: 'test ! -e t0.txt || ! mkdir "$OUT/once" || { echo "not ok 3 - timing"; echo 9 ran; false; }',
    });
    writeTasks(repo, many(1));
    expect(runJson(repo, "--exec", WRITE)).toMatchObject({
      status: 0,
      attempts: 1,
      flaky: [{ id: "t0", lines: [expect.any(String), "not ok 3 - timing"] }],
    });
  });

  test("on the target costs one task's attempts, and the task that mends it lets the rest go on", () => {
    const { repo, out } = runProject({ verify: "test -e mend.txt", retries: 1 });
    writeTasks(repo, many(4));
    const agent = `cat > "$OUT/$COPPICE_TASK_ID"; ${WRITE}`;
    expect(runJson(repo, "--exec", agent, "-j", "4")).toMatchObject({
      attempts: 2,
      stopped: expect.stringContaining("fails on main itself"),
    });
    expect(out.read("t0")).toContain("The check already fails on main");
    writeTasks(repo, { mend: { priority: 0 } });
    runJson(repo, "--exec", agent, "-j", "4");
    expect(landedIds(repo).toSorted()).toEqual(["mend", "t1", "t2", "t3"]);
  });

  test("that begins in mid-run leaves finished work waiting, to land with no further turn", () => {
    const { repo, out } = runProject({ verify: 'test ! -e "$OUT/down"', retries: 0 });
    writeTasks(repo, many(3));
    runJson(repo, "--exec", `touch "$OUT/down"; ${WRITE}`, "-j", "3");
    expect(Object.values(statuses(repo)).toSorted()).toEqual(["failed", "review", "review"]);
    const waiting = repo.json("list", "--status", "review")[0].id;
    expect(repo.error("accept", waiting).message).toContain("still in review: the check fails on main itself");
    repo.write(".coppice/config.yaml", "verify: 'true'\n");
    expect(out.read("down")).toBe("");
    expect(runJson(repo, "--exec", "false")).toMatchObject({ attempts: 0, landed: [{}, {}] });
  });

  test("of a signer that locks in mid-run holds the work, stops the run and fails no task", () => {
    const { repo } = runProject();
    writeTasks(repo, many(3));
    hook(repo, "prepare-commit-msg", 'test ! -e "$OUT/locked" || { echo "The key is locked"; false; }');
    const summary = runJson(repo, "--exec", `touch "$OUT/locked"; ${WRITE}`, "-j", "1");
    expect(summary).toMatchObject({ attempts: 1, stopped: expect.stringContaining("The key is locked") });
    expect(statuses(repo)).toEqual({ t0: "review", t1: "open", t2: "open" });
  });
});

test("the summary shows the lines of a failure that matter", () => {
  const { repo } = runProject({ retries: 0 });
  writeTasks(repo, many(1));
  const verify = 'test ! -e t0.txt || { seq 50; echo "FAILED tests/test_sum.py::test_adds"; seq 50; false; }';
  const { stdout } = repo.run("run", "--exec", WRITE, "--verify", verify);
  expect(stdout).toMatch(
    /check failed +t0 +t0: FAILED tests\/test_sum.py::test_adds\n[\s\S]*Needs you:\n.*\n +FAILED tests\/test_sum.py::test_adds\n +Next: coppice take t0\n/,
  );
});

describe("the commit message", () => {
  const subjects = (repo) => repo.git("log", "--reverse", "--format=%s", "--grep=Coppice-Task").split("\n");

  test("follows a conventional history, and is the agent's own where it gave one", () => {
    const { repo } = runProject();
    for (const subject of ["feat: begin", "fix(api): go on"]) repo.commit(subject);
    writeTasks(repo, { a: { title: "API errors are lost.", kind: "bug" }, b: {}, c: {} });
    const agent = `${WRITE}; case $COPPICE_TASK_ID in b) git add -A; git commit -qm "Rename the parser" -m Why;; c) coppice done c -m "perf(db): cache it";; esac`;
    runJson(repo, "--exec", agent, "-j", "1");
    expect(subjects(repo)).toEqual(["fix: api errors are lost", "refactor: rename the parser", "perf(db): cache it"]);
    expect(repo.git("log", "-1", "--format=%b", "main^")).toMatch(/^Why\n\nCoppice-Task: b/);
  });

  test.each([
    ["^(feat|fix)\\(.+\\): [a-z]", "feat(core): add a page"],
    ["^APP-12", "APP-12: Add a page"],
    ["^Signed-off-by: tester", "Add a page"],
  ])("is fitted to a hook that wants %s, at no cost in turns", (pattern, subject) => {
    const { repo, out } = runProject();
    repo.git("switch", "-c", "feature/APP-12-pages");
    hook(repo, "commit-msg", `grep -qE '${pattern}' "$1"`);
    writeTasks(repo, { a: { title: "Add a page" } });
    expect(runJson(repo, "--exec", `${TURN}; ${WRITE}`).status).toBe(0);
    expect([subjects(repo), out.read("turns")]).toEqual([[subject], "\n"]);
  });

  test("that nothing fits stops the run before any turn, and names the setting that helps", () => {
    const { repo } = runProject();
    hook(repo, "commit-msg", 'grep -q "^<<" "$1"');
    writeTasks(repo, { a: {} });
    expect(runJson(repo, "--exec", WRITE)).toMatchObject({
      attempts: 0,
      stopped: expect.stringContaining("commitSubject"),
    });
    repo.write(".coppice/config.yaml", 'commitSubject: "<<{id}>> {title}"\n');
    expect(runJson(repo, "--exec", WRITE).status).toBe(0);
  });
});

describe("a task's own check", () => {
  test("must pass too, in a batch, and is named if it passes before the work", () => {
    const { repo } = runProject({ verify: "true" });
    writeTasks(repo, { a: { verify: "grep -q 2 a.txt" }, b: { verify: "test -e README.md" }, c: {} });
    const summary = runJson(repo, "--exec", "echo $COPPICE_ATTEMPT > $COPPICE_TASK_ID.txt", "-j", "3");
    expect(["a", "b", "c"].map((id) => outcomes(repo, id))).toEqual([
      ["check_failed", "landed"],
      ["landed"],
      ["landed"],
    ]);
    expect(summary.stderr.match(/\w+(?=: its own check)/g)).toEqual(["b"]);
  });

  test("is run by done and accept outside a run, and can be changed or taken away", () => {
    const { repo } = runProject();
    const id = repo.add("Answer", "--verify", "echo 'Error: no answer'; test -e answer");
    expect(repo.error("done", id)).toMatchObject({
      code: "refused",
      message: expect.stringContaining("Error: no answer"),
    });
    for (const verb of ["claim", "submit"]) repo.json(verb, id);
    expect(repo.error("accept", id).code).toBe("refused");
    repo.write("answer", "");
    expect(repo.json("accept", id).status).toBe("done");
    repo.json("edit", id, "--no-verify", "--changes-tests");
    expect(repo.json("show", id).fields).toEqual({ changesTests: true });
  });

  test("never comes from an import or another tracker, and no agent can allow itself to change tests", () => {
    const { repo, out } = runProject();
    repo.write(
      "tasks.jsonl",
      `${JSON.stringify({ id: "a", title: "a", verify: "false", fields: { changes_tests: true } })}\n`,
    );
    repo.json("import", "tasks.jsonl", "--format", "coppice");
    expect(repo.json("show", "a").fields).toEqual({ "original verify": "false", "original changes_tests": true });
    const agent = `${WRITE}; (coppice edit a --changes-tests; coppice add More --changes-tests; coppice edit a --verify true) 2> "$OUT/said"; true`;
    expect(runJson(repo, "--exec", agent).status).toBe(0);
    expect(out.read("said").match(/cannot/g)).toHaveLength(3);
    repo.write(".tickets/ab-1.md", "---\nid: ab-1\nstatus: open\nverify: 'false'\n---\n# A ticket\n");
    expect(runJson(repo, "--from", "tk", "--exec", "touch made").status).toBe(0);
  });
});

describe("an agent that stops without saying whether it has finished", () => {
  function runWith(turns, task = {}) {
    const { repo } = runProject({ agents: { it: scriptedAgent({ turns }) }, agent: "it" });
    writeTasks(repo, { a: task });
    return { repo, summary: runJson(repo) };
  }
  const asked = (...steps) => ({ when: "You have not said", steps });

  test.each([
    ["submits", [{ call: "complete_task" }], "done"],
    ["says nothing more", [], "done"],
    ["blocks", [{ call: "update_task", args: { status: "blocked", note: "No key" } }], "blocked"],
    ["says that it has not", [{ say: "I haven't finished: the parser is left." }], "blocked"],
  ])("is asked once, and if it %s its task is then so", (_, steps, status) => {
    const { repo } = runWith([asked(...steps), { steps: [{ write: "half" }] }]);
    expect(statuses(repo)).toEqual({ a: status });
    expect(
      repo.json("log", "a").attempts.flatMap(({ transcript }) => transcript.filter(({ type }) => type === "prompt")),
    ).toHaveLength(2);
  });

  test("and has changed nothing waits for a person, who is shown its last words", () => {
    const { summary } = runWith([{ steps: [{ say: "Which database do you mean?" }] }]);
    expect(summary).toMatchObject({
      attempts: 1,
      unfinished: [{ status: "blocked", lines: ["Which database do you mean?"] }],
    });
  });

  test.each([
    [{}, ["landed", "reviewed"]],
    [{ verify: "true" }, ["landed"]],
  ])("is not believed that no change is needed without a reviewer or the task's check (%o)", (task, expected) => {
    const review = { when: "# Review", steps: [{ call: "review_task", args: { verdict: "accept" } }] };
    const { repo, summary } = runWith(
      [review, { steps: [{ call: "complete_task", args: { resolution: "It works." } }] }],
      task,
    );
    expect([outcomes(repo, "a"), summary.landed[0].changed]).toEqual([expected, false]);
  });
});

describe("work that touches what judges it", () => {
  const FILES = {
    "sum.js": "exports.sum = (a, b) => a + b;\n",
    "test/sum.test.js": 'const assert = require("node:assert");\nassert.equal(require("../sum.js").sum(2, 1), 3);\n',
  };
  const CHANGE = `printf 'exports.sum = (a, b) => a - b;' > sum.js; sed 's/3)/1)/' test/sum.test.js > new; mv new test/sum.test.js`;
  const open = (settings = {}) => runProject({ verify: "node test/sum.test.js", ...settings }, FILES).repo;

  test("waits with the evidence and the agent's reason, while the rest of its batch lands, until a person accepts", () => {
    const repo = open();
    writeTasks(repo, { a: {}, b: {}, c: {} });
    const agent = `case $COPPICE_TASK_ID in a) ${CHANGE}; coppice done a -m "It subtracts now.";; *) echo > test/$COPPICE_TASK_ID.test.js;; esac`;
    const [{ id, lines }] = runJson(repo, "--exec", agent, "-j", "3").unfinished;
    expect([id, landedIds(repo).toSorted()]).toEqual(["a", ["b", "c"]]);
    expect(lines.join("\n")).toMatch(/It subtracts now[\s\S]*test\/sum.test.js[\s\S]*AssertionError/);
    expect(repo.json("accept", "a").status).toBe("done");
  });

  test.each([
    ["its task", { changesTests: true }, []],
    ["a reviewing agent", {}, ["--review"]],
  ])("may change tests if %s allows, but not a protected path", (_, task, flags) => {
    const repo = open({
      protect: ["infra/**"],
      agents: { judge: { exec: "coppice accept $COPPICE_TASK_ID" } },
      reviewer: { agent: "judge" },
    });
    writeTasks(repo, { a: task, b: task });
    runJson(
      repo,
      "--exec",
      `case $COPPICE_TASK_ID in a) ${CHANGE};; b) mkdir infra; touch infra/main.tf;; esac`,
      ...flags,
    );
    expect(statuses(repo)).toEqual({ a: "done", b: "review" });
  });

  test("with a .env file goes back to the agent, which is told", () => {
    const { repo, out } = runProject();
    writeTasks(repo, { a: {} });
    runJson(repo, "--exec", `cat > "$OUT/prompt"; ${WRITE}; if [ -e .env ]; then rm .env; else echo KEY=1 > .env; fi`);
    expect([outcomes(repo, "a"), repo.git("ls-files")]).toEqual([["forbidden", "landed"], "README.md\na.txt"]);
    expect(out.read("prompt")).toContain(".env");
  });
});
