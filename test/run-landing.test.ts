import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  attemptBranches,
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

/** Neither of two agents goes on until both have begun, so both start from the same commit. */
const MEET = '[ $COPPICE_ATTEMPT != 1 ] || if [ $COPPICE_TASK_ID = a ]; then cat "$OUT/meet"; else : > "$OUT/meet"; fi';

function twoAtOnce(files?) {
  const { repo, out } = runProject({}, files);
  execFileSync("mkfifo", [out.path("meet")]);
  writeTasks(repo, { a: {}, b: {} });
  return { repo, out };
}

describe("the merge queue", () => {
  test("does not land two changes that pass alone but fail together", () => {
    const { repo } = twoAtOnce();
    runJson(
      repo,
      "--exec",
      `${MEET}; ${WRITE}`,
      "--verify",
      "! test -e a.txt -a -e b.txt",
      "-j",
      "2",
      "--retries",
      "0",
    );
    expect(Object.values(statuses(repo)).toSorted()).toEqual(["done", "failed"]);
    expect(landedIds(repo)).toHaveLength(1);
  });

  test("sends a conflict back to the agent, in a worktree that shows it", () => {
    const { repo, out } = twoAtOnce({ list: "start\n" });
    const agent = `${MEET}; if [ $COPPICE_ATTEMPT = 1 ]; then echo $COPPICE_TASK_ID >> list; else cat > "$OUT/prompt"; cp list "$OUT/list"; grep -v '^[<=>]' "$OUT/list" > list; fi`;
    expect(runJson(repo, "--exec", agent, "-j", "2").status).toBe(0);
    expect(out.read("prompt")).toContain("Resolve the conflict markers in: list.");
    expect(out.read("list")).toContain("<<<<<<< HEAD");
    expect(repo.read("list").split("\n").toSorted()).toEqual(["", "a", "b", "start"]);
  });

  test("never lands conflict markers, and starts the file afresh if they are left", () => {
    const { repo } = twoAtOnce({ list: "start\n" });
    expect(runJson(repo, "--exec", `${MEET}; echo $COPPICE_TASK_ID >> list`, "-j", "2").status).toBe(0);
    expect(repo.read("list").split("\n").toSorted()).toEqual(["", "a", "b", "start"]);
    expect(outcomes(repo, landedIds(repo)[1])).toEqual(["conflict", "conflict", "landed"]);
  });

  test("checks waiting results as one batch, and moves the target only to trees that passed", async () => {
    const { repo, out } = runProject();
    writeTasks(repo, { a: {}, b: {}, c: {}, bad: {}, d: {}, e: {} });
    const { wait, reached } = gate();
    const verify = `ls *.txt || exit 0; [ -e "$OUT/passed" ] || { touch "$OUT/passed"; ${wait}; }; test ! -e bad.txt && git rev-parse HEAD^{tree} >> "$OUT/passed"`;
    const run = repo.start("run", "--exec", WRITE, "--verify", verify, "-j", "6", "--retries", "0");
    const release = await reached();
    await run.printed(/(checking[\s\S]*){6}/);
    await release();
    await run.ended;

    expect(landedIds(repo).toSorted()).toEqual(["a", "b", "c", "d", "e"]);
    const visited = repo.git("log", "--walk-reflogs", "--format=%T", "main").split("\n").slice(0, -1);
    expect(visited.length).toBeLessThan(5);
    expect(out.read("passed").trim().split("\n")).toEqual(expect.arrayContaining(visited));
  });
});

describe("the repository's hooks and identity", () => {
  test("shape the commit that is checked and lands, and a refusal goes back to the agent", () => {
    const { repo, out } = runProject({ commitSubject: "feat: {title}" });
    writeTasks(repo, { a: {} });
    const hook =
      '#!/bin/sh\n[ -e a.txt ] || exit 0\ngrep -q 2 a.txt || { echo "Lint says no"; exit 1; }\necho formatted >> a.txt; git add a.txt\n';
    repo.write(".git/hooks/pre-commit", hook, { mode: 0o755 });
    const summary = runJson(
      repo,
      "--exec",
      'cat > "$OUT/prompt"; echo $COPPICE_ATTEMPT > a.txt',
      "--verify",
      "test ! -e a.txt || grep -q formatted a.txt",
    );
    expect(summary.status).toBe(0);
    expect(out.read("prompt")).toContain("Lint says no");
    expect(repo.read("a.txt")).toBe("2\nformatted\n");
    expect(repo.git("log", "-1", "--format=%an %cn %s")).toBe("tester tester feat: a");
  });

  test("may leave changes unstaged, which neither land nor get in the next task's way", () => {
    const { repo } = runProject({}, { "list.txt": "" });
    writeTasks(repo, { a: {}, b: {} });
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho stray >> list.txt\n", { mode: 0o755 });
    expect(runJson(repo, "--exec", "echo $COPPICE_TASK_TITLE >> list.txt", "-j", "1").attempts).toBe(2);
    expect(repo.git("show", "main:list.txt").split("\n").sort()).toEqual(["a", "b"]);
  });
});

describe("a prepared worktree", () => {
  test("has the copied files and what the set-up made, commits neither, and is clean for the next attempt", () => {
    const { repo, out } = runProject(
      { copy: [".env"], setup: 'mkdir -p tools; touch tools/lib; echo >> "$OUT/setups"', setupInputs: ["lock"] },
      { ".gitignore": "junk\n" },
    );
    repo.write(".env", "KEY=1\n");
    writeTasks(repo, { a: {}, b: {}, c: {} });
    const isFurnished = "test -e .env -a -e tools/lib -a ! -e junk";
    expect(
      runJson(repo, "--exec", `${isFurnished} && touch junk && ${WRITE}`, "--verify", isFurnished, "-j", "1").attempts,
    ).toBe(3);
    expect(repo.git("ls-files").split("\n")).toEqual([".gitignore", "a.txt", "b.txt", "c.txt"]);
    expect(out.read("setups")).toBe("\n\n");
  });

  test("stops the run when its set-up fails, and costs no retry", () => {
    const { repo } = runProject({ setup: "echo No registry; false" });
    writeTasks(repo, { a: {}, b: {} });
    expect(runJson(repo, "--exec", WRITE, "-j", "1", "--retries", "0").stopped).toContain("No registry");
    expect(statuses(repo)).toEqual({ a: "open", b: "open" });
  });
});

describe("while the user works in the checkout", () => {
  async function during(stage: "agent" | "check", act, settings = {}) {
    const { repo, out } = runProject(settings, { "README.md": "Old\n", ".gitignore": "local\n" });
    writeTasks(repo, { a: {} });
    const { wait, reached } = gate();
    const once = `[ -e "$OUT/once" ] || { touch "$OUT/once"; ${wait}; }`;
    const agent = `${stage === "agent" ? once : ":"}; ${WRITE}; echo theirs > local; git add -f local`;
    const run = repo.start(
      "run",
      "--json",
      "--exec",
      agent,
      "--verify",
      `${stage === "check" ? once : ":"}; ls > "$OUT/checked"`,
    );
    const release = await reached();
    act(repo);
    await release();
    return { repo, out, run };
  }

  test("their commit during a check stays, and the work is checked again on top of it", async () => {
    const { repo, out, run } = await during("check", (repo) => {
      repo.write("mine", "Mine\n");
      repo.commit("Mine");
      repo.write("README.md", "Unsaved\n");
    });
    expect(summaryOf(await run.ended).status).toBe(0);
    expect(repo.git("log", "--format=%s")).toBe("a\nMine\nStart");
    expect(out.read("checked")).toContain("mine");
    expect(repo.read("README.md")).toBe("Unsaved\n");
  });

  test("a switch of branch leaves the target as it was chosen, and their new branch alone", async () => {
    const { repo, run } = await during("agent", (repo) => repo.git("switch", "-c", "other"));
    expect(summaryOf(await run.ended).status).toBe(0);
    expect([landedIds(repo, "main"), landedIds(repo, "other")]).toEqual([["a"], []]);
    expect(existsSync(repo.path("a.txt"))).toBe(false);
  });

  test.each(["a.txt", "local"])(
    "their file %s is not overwritten: the work waits with the reason, and lands later",
    async (path) => {
      const { repo, run } = await during("agent", (repo) => repo.write(path, "Mine\n"));
      const summary = summaryOf(await run.ended);
      expect(summary).toMatchObject({
        status: 1,
        unfinished: [{ status: "review", reason: expect.stringContaining(path) }],
      });
      expect(repo.read(path)).toBe("Mine\n");
      expect(summary.unlanded.map(({ branch }) => branch)).toEqual(attemptBranches(repo));
      expect(repo.error("done", "a").message).toContain("has not landed");

      repo.git("clean", "-fx", path);
      expect(runJson(repo, "--exec", "false", "--verify", "true")).toMatchObject({
        status: 0,
        attempts: 0,
        unlanded: [],
      });
      expect(repo.read("a.txt")).toBe("a\n");
    },
  );

  test("a rebase is waited out, so that aborting it erases nothing", async () => {
    const stopInRebase = (repo) => repo.git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD");
    const { repo, run } = await during("agent", stopInRebase, { landingWait: "100s" });
    await run.printed(/not landed.*a rebase is under way/);
    repo.git("rebase", "--abort");
    expect(summaryOf(await run.ended).status).toBe(0);
    expect(landedIds(repo)).toEqual(["a"]);
  });
});
