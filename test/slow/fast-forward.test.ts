import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { expectNothingLeft, scripted } from "../support/attempts.ts";
import { gitRepo, Repo } from "../support/repo.ts";
import { landedIds, runJson, runProject, WRITE, writeTasks } from "../support/run.ts";

const HELD = { status: 1, unfinished: [{ status: "review" }] };

describe("landing updates the checkout's files", () => {
  function expectLanding(repo) {
    writeTasks(repo, { a: {} });
    expect(runJson(repo, "--exec", WRITE).status).toBe(0);
    expect([repo.read("a.txt"), repo.git("status", "--porcelain")]).toEqual(["a\n", "?? .coppice/"]);
    expectNothingLeft(repo);
  }

  test("in a project that is a submodule", () => {
    const { repo: parent } = runProject();
    parent.git("-c", "protocol.file.allow=always", "submodule", "add", gitRepo().dir, "part");
    const repo = new Repo(parent.path("part"), parent.env);
    for (const key of ["name", "email"]) repo.git("config", `user.${key}`, "tester");
    repo.json("init");
    expectLanding(repo);
  });

  test("in a project with a separate git directory", () => {
    const { repo, out } = runProject();
    repo.git("init", "--separate-git-dir", out.path("git"));
    expectLanding(repo);
  });
});

describe("the checkout stays as it was", () => {
  const FILES = { changed: "1\n", removed: "1\n", file: "1\n", "folder/a": "1\n", "linked/a": "1\n", "real/a": "2\n" };
  const WORK = `rm -r removed file folder linked; mkdir -p file new/deep; ln -s real linked
    echo 2 | tee changed file/a folder new/deep/a z`;
  const look = (repo) =>
    execSync("git status --porcelain; git diff HEAD; find . -name .git -prune -o -print | sort", {
      cwd: repo.dir,
      encoding: "utf8",
    });

  test("when the fast-forward fails half-way or at its very end, and the work lands later", () => {
    const { repo, out } = runProject(
      {},
      { ...FILES, ".gitattributes": "z filter=picky\n", mine: "1\n", staged: "1\n" },
    );
    const agent = scripted(repo, out, { a: WORK });
    for (const path of ["mine", "staged"]) repo.write(path, "Mine\n");
    repo.git("add", "staged");
    const onlyElsewhere = `test "$PWD" != ${repo.dir}`;
    const filter = { required: "true", clean: "cat", smudge: `${onlyElsewhere} && cat` };
    for (const [key, value] of Object.entries(filter)) repo.git("config", `filter.picky.${key}`, value);
    const before = look(repo);

    expect(runJson(repo, ...agent)).toMatchObject(HELD);
    expect(look(repo)).toBe(before);

    repo.git("config", "filter.picky.smudge", "cat");
    const hook = ".git/hooks/reference-transaction";
    repo.write(hook, `#!/bin/sh\n${onlyElsewhere} || ! grep -q refs/heads/main\n`, { mode: 0o755 });
    expect(repo.error("accept", "a").message).toContain("still in review");
    expect(look(repo)).toBe(before);

    rmSync(repo.path(hook));
    repo.json("accept", "a");
    expect(repo.git("status", "--porcelain")).toBe("M mine\nM  staged\n?? .coppice/");
  });

  test("when the work changes a file that the user has deleted", () => {
    const { repo, out } = runProject({}, FILES);
    const agent = scripted(repo, out, { a: "echo 2 > folder/a", b: "rm removed" });
    for (const path of ["folder", "removed"]) rmSync(repo.path(path), { recursive: true });
    expect(runJson(repo, ...agent).unfinished).toMatchObject([
      { id: "a", reason: expect.stringContaining("folder/a") },
    ]);
    expect([landedIds(repo), existsSync(repo.path("folder"))]).toEqual([["b"], false]);
  });
});

test("a git that is too old is refused before any agent starts", () => {
  const { repo, out } = runProject();
  writeTasks(repo, { a: {} });
  const git = execSync("command -v git", { encoding: "utf8" }).trim();
  const shim = `#!/bin/sh\ncase "$*" in *--version) echo "git version 2.35.8";; *) exec ${git} "$@";; esac\n`;
  out.write("bin/git", shim, { mode: 0o755 });
  repo.env.PATH = `${out.path("bin")}:${repo.env.PATH}`;
  expect(repo.error("run", "--exec", 'touch "$OUT/began"').message).toMatch(/git 2\.36 or later.*2\.35\.8/);
  expect(existsSync(out.path("began"))).toBe(false);
});
