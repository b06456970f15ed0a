import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { expectNothingLeft, filesOn, storedAttempts } from "../support/attempts.ts";
import { Repo } from "../support/repo.ts";
import { gate, landedIds, runJson, runProject, statuses, WRITE, writeTasks } from "../support/run.ts";

/** Each task's work waits for a person, and adds the file `ID.txt`. */
function inReview(ids: string[], { settings = {}, flags = [] as string[], before = (_repo) => {} } = {}) {
  const { repo, out } = runProject(settings);
  before(repo);
  writeTasks(repo, Object.fromEntries(ids.map((id) => [id, {}])));
  runJson(repo, "--exec", WRITE, "--review=human", "-j", "1", ...flags);
  return { repo, out };
}

const branchOf = (repo, id) => storedAttempts(repo, id)[0].work.branch;

function commitFile(repo, path, text = "mine\n", ...flags) {
  repo.write(path, text);
  repo.git("add", path);
  repo.git("commit", "-m", `Write ${path}`, ...flags);
}

function onBranch(repo, id, act) {
  repo.git("switch", branchOf(repo, id));
  act();
  repo.git("switch", "main");
}

describe("accept lands the work, and only that", () => {
  test("when its branch has been renamed, deleted, reset, rebased or merged with the target", () => {
    const ids = ["renamed", "deleted", "reset", "rebased", "resolved"];
    const { repo } = inReview(ids);
    commitFile(repo, "resolved.txt");
    onBranch(repo, "renamed", () => {
      for (const name of ["first", "second"]) repo.git("branch", "-m", name);
      commitFile(repo, "extra");
    });
    repo.git("branch", "-D", branchOf(repo, "deleted"));
    repo.git("branch", "-f", branchOf(repo, "reset"), "main");
    onBranch(repo, "resolved", () => {
      expect(() => repo.git("merge", "main")).toThrow();
      commitFile(repo, "resolved.txt", "both\n");
    });
    commitFile(repo, "regretted");
    onBranch(repo, "rebased", () => repo.git("rebase", "main"));
    repo.git("reset", "--hard", "HEAD^");
    repo.git("gc", "--prune=now");

    repo.json("accept", ...ids);
    expect(landedIds(repo)).toEqual(ids);
    expect(filesOn(repo)).toEqual(["README.md", "extra", ...ids.map((id) => `${id}.txt`)].toSorted());
    expect([repo.read("resolved.txt"), repo.git("branch", "--list", "second")]).toEqual(["both\n", "second"]);
    expectNothingLeft(repo);
  });

  test("when the commit that it began from has been dropped from the target", () => {
    const { repo } = inReview(["plain", "merged"], { before: (repo) => commitFile(repo, "regretted") });
    repo.git("reset", "--hard", "HEAD^");
    repo.write("later", "");
    repo.git("add", "later");
    // Of two merge bases git gives the newer, and this one must not be level with the other.
    execFileSync("git", ["commit", "-m", "Later"], { cwd: repo.dir, env: { ...repo.env, GIT_COMMITTER_DATE: LATER } });
    onBranch(repo, "merged", () => repo.git("merge", "--no-edit", "main"));

    repo.json("accept", "plain", "merged");
    expect(filesOn(repo)).toEqual(["README.md", "later", "merged.txt", "plain.txt"]);
  });

  test("when it has been merged by hand, so that nothing that the person changed is undone", () => {
    const ids = ["plain", "edited", "amended"];
    const { repo } = inReview(ids);
    onBranch(repo, "amended", () => {
      repo.git("rm", "amended.txt");
      commitFile(repo, "instead", "mine\n", "--amend");
    });
    for (const id of ids) repo.git("merge", "--no-edit", branchOf(repo, id));
    commitFile(repo, "edited.txt");
    const tree = repo.git("rev-parse", "main^{tree}");

    repo.json("accept", ...ids);
    expect([landedIds(repo), repo.git("rev-parse", "main^{tree}")]).toEqual([ids, tree]);
    expectNothingLeft(repo);
  });

  test("with a commit added during the check, unless --commit named what was read", async () => {
    const { wait, reached } = gate();
    const verify = `if [ -e a.txt -a ! -e a-late ] || [ -e b.txt -a ! -e b-late ]; then ${wait}; fi`;
    const { repo, out } = inReview(["a", "b"], { settings: { verify } });
    const acceptWhileAdding = async (id, ...flags) => {
      const accepting = repo.start("accept", id, "--json", ...flags);
      const release = await reached();
      repo.git("worktree", "add", out.path(id), branchOf(repo, id));
      commitFile(new Repo(out.path(id)), `${id}-late`);
      await release();
      return accepting.ended;
    };
    expect((await acceptWhileAdding("a")).status).toBe(0);
    expect(filesOn(repo)).toContain("a-late");

    const read = repo.git("rev-parse", "--short", branchOf(repo, "b"));
    expect((await acceptWhileAdding("b", "--commit", read)).stderr).toContain("still in review");
    expect(runJson(repo, "--exec", "false").landed).toEqual([]);
    expect(repo.error("accept", "b", "--commit", read).code).toBe("stale");
    const tip = repo.git("rev-parse", branchOf(repo, "b"));
    repo.json("accept", "b", "--commit", tip, "--as", "ada");
    expect(storedAttempts(repo, "b")[0].verdict).toMatchObject({ commit: tip, person: "ada" });
    expect(filesOn(repo)).toContain("b-late");
  });
});

const LATER = `${Math.floor(Date.now() / 1000) + 3600} +0000`;

test("accept uses the check that a flag gave the run, until the settings name another", () => {
  const flags = ["--verify", "test ! -e a.txt"];
  const { repo } = inReview(["a", "b"], { settings: { verify: "true" }, flags });
  expect(repo.error("accept", "a").message).toContain("test ! -e a.txt");
  repo.write(".coppice/config.yaml", "verify: test ! -e b.txt\n");
  expect(repo.error("accept", "b").message).toContain("test ! -e b.txt");
  expect(landedIds(repo)).toEqual([]);
});

test("another clone cannot accept the work, and its rejection reaches the clone that has it", () => {
  const { repo, out } = inReview(["a"]);
  repo.commit();
  out.git("clone", "--bare", "--single-branch", repo.dir, "remote");
  repo.git("remote", "add", "origin", out.path("remote"));
  repo.json("sync");
  out.git("clone", "-c", "user.name=other", "-c", "user.email=other@example.com", "remote", "other");
  const other = new Repo(out.path("other"), repo.env);
  other.json("sync");

  expect(other.error("accept", "a").message).toContain("in the clone where the run was");
  other.json("reject", "a", "-m", "Shout it.");
  for (const clone of [other, repo]) clone.json("sync");
  expect(runJson(repo, "--exec", 'grep -q "Shout it." && echo A >> a.txt', "--retries", "0").status).toBe(0);
  expect(repo.read("a.txt")).toBe("a\nA\n");
  expectNothingLeft(repo);
});

test("a task taken over by hand is done only once the work on its branch has been checked and has landed", () => {
  const { repo } = runProject({ verify: "test ! -e a.txt -o -e fix", retries: 0 });
  writeTasks(repo, { a: {} });
  runJson(repo, "--exec", WRITE);
  const submit = () => {
    for (const verb of ["claim", "submit"]) repo.json(verb, "a");
  };
  repo.json("reopen", "a");
  submit();
  expect(repo.error("accept", "a").message).toContain("has not landed");
  expect(statuses(repo)).toEqual({ a: "review" });

  onBranch(repo, "a", () => commitFile(repo, "fix"));
  repo.json("accept", "a");
  expect([landedIds(repo), filesOn(repo)]).toEqual([["a"], ["README.md", "a.txt", "fix"]]);
  expectNothingLeft(repo);
});
