import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { expectNothingLeft, filesOn, scripted, storedAttempts } from "../support/attempts.ts";
import { expectCrashesToLoseNothing } from "../support/crashes.ts";
import { gitRepo, Repo } from "../support/repo.ts";
import { runJson, runProject, WRITE } from "../support/run.ts";

// Every repository here is made with a reftable, and that includes those that agents and Coppice make.
process.env.GIT_DEFAULT_REF_FORMAT = "reftable";

function withReftable(settings?) {
  const made = runProject(settings);
  expect(existsSync(made.repo.path(".git/reftable")), "This suite needs git 2.45 or later.").toBe(true);
  return made;
}

test("a kill in each state of an attempt loses nothing and lands nothing twice", () => {
  expectCrashesToLoseNothing(withReftable, "touch made");
});

test("accept follows a renamed branch, and keeps a change in a submodule", () => {
  const { repo, out } = withReftable();
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", gitRepo().dir, "lib");
  repo.git("commit", "-m", "Add lib");
  runJson(repo, ...scripted(repo, out, { a: WRITE, b: "echo 1 > lib/b" }), "--review=human");
  repo.git("switch", storedAttempts(repo, "a")[0].work.branch);
  repo.git("branch", "-m", "mine");
  repo.write("fix", "");
  repo.git("add", "fix");
  repo.git("commit", "-m", "Fix");
  repo.git("switch", "main");

  repo.json("accept", "a", "b");
  expect(filesOn(repo)).toEqual([".gitmodules", "README.md", "a.txt", "fix", "lib"]);
  expect(filesOn(new Repo(repo.path("lib")), repo.git("rev-parse", "main:lib"))).toEqual(["README.md", "b"]);
  expectNothingLeft(repo);
});
