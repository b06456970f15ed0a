import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectNothingLeft, filesOn, scripted, storedAttempts } from "../support/attempts.ts";
import { gitRepo, Repo } from "../support/repo.ts";
import { landedIds, runJson, runProject } from "../support/run.ts";

const COMMIT = "git add -A; git -c user.name=a -c user.email=a@example.com commit -qm";
const ONE_AT_A_TIME = ["-j", "1", "--retries", "0"];
const FINISHED = { status: 0, unfinished: [] };

const keptBy = (repo, task) => storedAttempts(repo, task).at(-1).kept;
const keptRepository = (repo, task, path) => new Repo(join(keptBy(repo, task).folder, "repositories", path));

describe("an agent's work lands whole", () => {
  test("with repositories that it scaffolded, whose history is kept", () => {
    const { repo, out } = runProject({}, { "was-file": "old\n", "src/old": "old\n", "src/deep/old": "old\n" });
    const agent = scripted(repo, out, {
      nested: `git init -q app; cd app; echo 1 > a; ${COMMIT} Outer; git init -q lib; cd lib; echo 2 > b; ${COMMIT} Inner; echo 3 > c`,
      uncommitted: "git init -q empty; git init -q fresh; echo 1 > fresh/a",
      replacing: `rm was-file; git init -q was-file; cd was-file; echo 1 > a; ${COMMIT} One`,
      added: `git init -q staged; (cd staged; echo 1 > a; ${COMMIT} One); ${COMMIT} Pointer`,
      tracked: `cd src; git init -q; echo 1 > deep/new; ${COMMIT} Inside`,
      next: 'test -z "$(find . -mindepth 2 -name .git)"; echo 1 > next',
    });
    expect(runJson(repo, ...agent, ...ONE_AT_A_TIME)).toMatchObject(FINISHED);

    expect(filesOn(repo).join(" ")).toBe(
      "app/a app/lib/b app/lib/c fresh/a next src/deep/new src/deep/old src/old staged/a was-file/a",
    );
    expect(keptRepository(repo, "nested", "app/lib").git("log", "--format=%s")).toBe("Inner");
    expect(keptRepository(repo, "tracked", "src").git("log", "--format=%s")).toBe("Inside");
    expectNothingLeft(repo);
  });

  test("with odd names, swaps of files, folders and links, and whatever it did to its .git", () => {
    const files = { file: "1\n", "folder/a": "1\n", "linked/a": "1\n", "to-link": "1\n", tool: "1\n" };
    const { repo, out } = runProject({}, files);
    const elsewhere = new Repo(out.path("elsewhere/a"));
    out.git("init", elsewhere.dir);
    const names = ["-rf", ":(glob)*", "a b", 'q"\\', "two\nlines", "é☃"];
    const agent = scripted(repo, out, {
      names: `${names.map((name) => `echo 1 > './${name}'`).join("; ")}; echo 1 > git~1`,
      swaps: `rm -r file folder linked to-link; mkdir file; echo 2 | tee file/a folder; chmod +x tool
        ln -s "$OUT/elsewhere" linked; ln -s nowhere to-link`,
      removed: "rm -rf .git; echo 1 > removed",
      replaced: "rm -rf .git; echo 'gitdir: /nowhere' > .git; echo 1 > replaced",
    });
    expect(runJson(repo, ...agent, ...ONE_AT_A_TIME)).toMatchObject(FINISHED);

    const swapped = ["file/a", "folder", "linked", "to-link", "tool"];
    expect(filesOn(repo).toSorted()).toEqual([...names, ...swapped, "removed", "replaced"].toSorted());
    const modes = repo.git("ls-tree", "--format=%(objectmode)", "main", ...swapped);
    expect(modes.split("\n")).toEqual(["100644", "100644", "120000", "120000", "100755"]);
    // Git allows no such name in a commit.
    expect(keptBy(repo, "names").files).toEqual(["git~1"]);
    expect(existsSync(elsewhere.path(".git/HEAD"))).toBe(true);
  });

  test("with new files beside copied ones, which themselves never land", () => {
    const { repo, out } = runProject({ copy: ["local", "**/*.pem"] }, { "local/tracked": "committed\n" });
    for (const path of ["local/tracked", "local/deep/mine", "keys/a.pem", "keys/other"]) repo.write(path, "mine\n");
    const agent = scripted(repo, out, {
      a: `grep committed local/tracked; test ! -e keys/other; echo edited >> keys/a.pem; cp local/deep/mine local/deep/new
        echo 1 > keys/new; ${COMMIT} All`,
    });
    expect(runJson(repo, ...agent, ...ONE_AT_A_TIME)).toMatchObject(FINISHED);

    expect(filesOn(repo)).toEqual(["keys/new", "local/deep/new", "local/tracked"]);
    expect([keptBy(repo, "a").files, repo.read("keys/a.pem")]).toEqual([["keys/a.pem"], "mine\n"]);
  });
});

describe("ignored files", () => {
  test("are named and kept up to a limit, and follow git add -f and git rm --cached", () => {
    const { repo, out } = runProject({}, { "old.gen": "1\n", "stays.gen": "1\n" });
    repo.write(".gitignore", "*.gen\nbuild/\nnode_modules/\n");
    repo.git("add", ".gitignore");
    repo.git("commit", "-m", "Ignore");
    const agent = scripted(repo, out, {
      a: `mkdir build node_modules; echo 1 | tee a source.gen forced.gen node_modules/x; echo source > build/small
        head -c 11000000 /dev/zero > build/huge; git add -f forced.gen; git rm -q --cached old.gen`,
    });
    const summary = runJson(repo, ...agent, ...ONE_AT_A_TIME);
    expect(summary).toMatchObject({ ...FINISHED, stderr: expect.stringContaining("source.gen") });

    expect(filesOn(repo)).toEqual([".gitignore", "a", "forced.gen", "stays.gen"]);
    const { folder, files, tooLarge } = keptBy(repo, "a");
    expect([files.toSorted(), tooLarge]).toEqual([["build/small", "old.gen", "source.gen"], ["build/huge"]]);
    expect(readFileSync(join(folder, "files/build/small"), "utf8")).toBe("source\n");
  });

  test("are as the agent left them when it tries again", () => {
    const { repo, out } = runProject({}, { "old.gen": "1\n" });
    repo.write(".gitignore", "*.gen\n");
    repo.git("add", ".gitignore");
    repo.git("commit", "-m", "Ignore");
    const twice = (first, second) => `if [ $COPPICE_ATTEMPT = 1 ]; then ${first}; exit 1; fi; ${second}`;
    const agent = scripted(repo, out, {
      forced: twice(
        "echo 1 | tee forced.gen notes.gen; ln -s nowhere link.gen; git add -f forced.gen; git rm -q --cached old.gen",
        "test -L link.gen; cp notes.gen notes; git add notes",
      ),
      alone: twice("echo 1 > alone.gen", "cp alone.gen alone"),
      // The place of its folder is taken by the time that it tries again.
      blocked: twice(
        `mkdir place; echo 1 | tee place/a.gen blocked; cd ${repo.dir}; echo 1 > place; git add place; git commit -qm Place`,
        "test -f place",
      ),
    });
    expect(runJson(repo, ...agent, "-j", "1", "--retries", "1")).toMatchObject({ ...FINISHED, attempts: 6 });
    expect(filesOn(repo)).toEqual([".gitignore", "alone", "blocked", "forced.gen", "notes", "place"]);
  });
});

describe("an agent's repository is its own", () => {
  test("its stash, branches and settings never meet the user's or another agent's, and are kept", () => {
    const { repo, out } = runProject();
    repo.write("README.md", "Private\n");
    repo.git("stash");
    repo.git("branch", "mine");
    repo.git("tag", "v1");
    const state = () => [repo.read(".git/config"), repo.git("show-ref", "stash", "mine", "v1"), repo.git("tag")];
    const before = state();
    execFileSync("mkfifo", [out.path("meet")]);
    const stashing = (name, meet) => `echo 1 > ${name}; git stash -u; ${meet}; git stash pop; ! git stash pop`;
    const agent = scripted(repo, out, {
      left: stashing("left", 'cat "$OUT/meet"'),
      right: stashing("right", ': > "$OUT/meet"'),
      vandal: "git branch -D mine; git tag -d v1; git tag v2; git config user.name x; git gc -q --prune=now; echo > v",
      stashed: "echo idea > idea; git stash -u; echo 1 > stashed",
      side: `git switch -qc side; echo idea > idea; ${COMMIT} Idea; git switch -q -; echo 1 > side`,
      detached: `git switch -q --detach; echo idea > idea; ${COMMIT} Idea; git switch -q main; echo 1 > detached`,
      plain: `echo 1 > plain; ${COMMIT} One; git commit -q --amend -m Two; git switch -qc other`,
    });
    expect(runJson(repo, ...agent, "-j", "2", "--retries", "0")).toMatchObject(FINISHED);

    expect(state()).toEqual(before);
    expect(repo.read("README.md")).toBe("# Sample\n");
    for (const id of ["left", "right"]) expect(storedAttempts(repo, id)[0].work.paths).toEqual([id]);
    expect(keptRepository(repo, "stashed", ".").git("show", "stash^3:idea")).toBe("idea");
    expect(keptRepository(repo, "side", ".").git("show", "side:idea")).toBe("idea");
    expect(keptRepository(repo, "detached", ".").git("show", "HEAD@{1}:idea")).toBe("idea");
    expect(keptBy(repo, "plain")).toBeUndefined();
  });
});

function allowingLocalSubmodules() {
  const { repo, out } = runProject();
  out.write("gitconfig", "[protocol.file]\nallow = always\n");
  repo.env.GIT_CONFIG_GLOBAL = out.path("gitconfig");
  return { repo, out };
}

/** The submodule `lib` has one of its own, `deep`, and its origin is a commit ahead. */
function withSubmodule() {
  const { repo, out } = allowingLocalSubmodules();
  const submodule = (parent, ...args) => parent.git("-c", "protocol.file.allow=always", "submodule", ...args);
  const [deep, origin] = [gitRepo({ deep: "1\n" }), gitRepo({ lib: "1\n", "folder/a": "1\n" })];
  submodule(origin, "add", deep.dir, "deep");
  origin.commit();
  submodule(repo, "add", origin.dir, "lib");
  submodule(repo, "update", "--init", "--recursive");
  repo.git("commit", "-m", "Add lib");
  origin.write("lib", "2\n");
  return { repo, out, origin, ahead: origin.commit(), lib: new Repo(repo.path("lib")) };
}

/** Names a program in the repository here, in each way that would make git run it. */
const PLANT = `printf '#!/bin/sh\\ntouch "$OUT/ran"; cat\\n' > .git/trap; chmod +x .git/trap
      for hook in post-checkout post-index-change pre-commit reference-transaction; do cp .git/trap .git/hooks/$hook; done
      echo '* filter=trap diff=trap' > .gitattributes
      for key in core.fsmonitor filter.trap.clean filter.trap.smudge diff.trap.textconv; do git config $key "$PWD/.git/trap"; done`;

describe("a submodule", () => {
  test("that is changed in any way holds the work in review, with its commit on a branch there, and runs nothing planted", () => {
    const { repo, out, origin, ahead, lib } = withSubmodule();
    const pinned = lib.git("rev-parse", "HEAD");
    const agent = scripted(repo, out, {
      edited: `${PLANT}; cd lib; echo edited > lib; rm -r folder; echo 1 > folder; ${PLANT}`,
      committed: `cd lib; echo committed > lib; ${COMMIT} Mine`,
      bumped: `cd lib; git fetch -q origin; git checkout -q ${ahead}`,
      nested: "echo nested > lib/deep/deep",
      retried: "[ $COPPICE_ATTEMPT = 2 ] || { echo retried > lib/lib; exit 1; }",
      added: `git submodule add -q ${origin.dir} new; echo added > new/lib`,
      shallow: `git submodule add -q --depth 1 file://${origin.dir} thin; echo shallow > thin/lib`,
      moved: "git mv lib moved; echo moved > moved/lib",
      stashed: "echo 1 > stashed; cd lib; echo idea > lib; git -c user.name=a -c user.email=a@example.com stash",
    });
    const { unfinished } = runJson(repo, ...agent, "-j", "1", "--retries", "1");
    const held = ["edited", "committed", "bumped", "nested", "retried", "added", "shallow", "moved"];
    expect(unfinished).toMatchObject(held.map((id) => ({ id, reason: expect.stringContaining("the submodule") })));

    const branch = (id) => storedAttempts(repo, id).at(-1).work.branch;
    for (const id of ["edited", "committed", "retried"]) {
      expect(lib.git("show", `${branch(id)}:lib`)).toBe(id);
      expect(lib.git("rev-parse", branch(id))).toBe(repo.git("rev-parse", `${branch(id)}:lib`));
    }
    expect(lib.git("log", "-1", "--format=%s", branch("committed"))).toBe("Mine");
    expect(repo.git("rev-parse", `${branch("bumped")}:lib`)).toBe(ahead);
    expect(lib.git("-C", "deep", "show", `${branch("nested")}:deep`)).toBe("nested");
    expect(keptRepository(repo, "stashed", "lib").git("show", "stash:lib")).toBe("idea");
    expect([lib.git("rev-parse", "HEAD"), lib.git("status", "--porcelain")]).toEqual([pinned, ""]);

    repo.write(".coppice/config.yaml", "verify: test ! -e new/lib || grep added new/lib\n");
    repo.json("accept", "edited", "added");
    expect([landedIds(repo), existsSync(out.path("ran"))]).toEqual([["stashed", "edited", "added"], false]);
    repo.git("submodule", "update", "lib");
    expect(repo.read("lib/lib")).toBe("edited\n");
  });

  test("is there for the agent though the user has not initialised it, and can be removed or replaced", () => {
    const { repo: first, out } = allowingLocalSubmodules();
    const origin = gitRepo();
    for (const path of ["lib", "second", "third"])
      first.git("-c", "protocol.file.allow=always", "submodule", "add", origin.dir, path);
    first.git("commit", "-m", "More");
    const repo = cloneOf(first, out);
    const agent = scripted(repo, out, {
      reads: "cp lib/README.md read",
      removes: "git rm -qf second",
      replaces: "rm -rf third; echo 1 > third",
    });
    expect(runJson(repo, ...agent, ...ONE_AT_A_TIME)).toMatchObject(FINISHED);
    expect([filesOn(repo), repo.read("third")]).toEqual([[".gitmodules", "README.md", "lib", "read", "third"], "1\n"]);
  });
});

function cloneOf(first, out, ...flags) {
  const repo = new Repo(out.path("clone"), first.env);
  out.git(
    "clone",
    "-c",
    "user.name=tester",
    "-c",
    "user.email=t@example.com",
    ...flags,
    `file://${first.dir}`,
    "clone",
  );
  repo.json("init");
  return repo;
}

describe("the user's repository may be", () => {
  test("sparse and shallow, and the agent still has every file", () => {
    const { repo: first, out } = runProject({}, { "in/a": "1\n", "out/a": "1\n" });
    first.git("commit", "--allow-empty", "-m", "Second");
    const repo = cloneOf(first, out, "--depth=1", "--sparse");
    repo.git("sparse-checkout", "set", "--sparse-index", "in", ".coppice");
    const agent = scripted(repo, out, { a: `git log; echo 2 | tee -a in/a out/a out/b; ${COMMIT} Mine` });
    expect(runJson(repo, ...agent, ...ONE_AT_A_TIME)).toMatchObject(FINISHED);

    expect([repo.git("show", "main:out/a"), repo.read("in/a")]).toEqual(["1\n2", "1\n2\n"]);
    expect([existsSync(repo.path("out")), repo.git("status", "--porcelain")]).toEqual([false, "?? .coppice/"]);
  });

  test("in SHA-256, with a submodule that the agent adds", () => {
    const { repo: first, out } = allowingLocalSubmodules();
    const [repo, origin] = ["project", "origin"].map((name) => {
      out.git("init", "-b", "main", "--object-format=sha256", name);
      const made = new Repo(out.path(name), first.env);
      for (const key of ["name", "email"]) made.git("config", `user.${key}`, "tester");
      made.commit();
      return made;
    });
    repo.json("init");
    const agent = scripted(repo, out, {
      a: `echo 1 > a; ${COMMIT} Mine`,
      b: `git submodule add -q ${origin.dir} lib; echo 1 > lib/b`,
    });
    expect(runJson(repo, ...agent, ...ONE_AT_A_TIME).unfinished).toMatchObject([{ id: "b", status: "review" }]);
    repo.json("accept", "b");
    expect(filesOn(repo)).toEqual([".gitmodules", "a", "lib"]);
  });

  test.each(["gitdir:DIR/.git", "onbranch:main"])("given its identity by includeIf %s", (condition) => {
    const { repo, out } = runProject();
    repo.git("config", "--remove-section", "user");
    out.write("identity", "[user]\nname = At Work\nemail = work@example.com\n");
    const include = `[includeIf "${condition.replace("DIR", repo.dir)}"]\npath = identity\n`;
    out.write("gitconfig", `[user]\nuseConfigOnly = true\n${include}`);
    repo.env.GIT_CONFIG_GLOBAL = out.path("gitconfig");
    const agent = scripted(repo, out, { a: "echo 1 > a; git add a; git commit -qm Mine" });
    expect(runJson(repo, ...agent, ...ONE_AT_A_TIME)).toMatchObject(FINISHED);
    expect(repo.git("log", "-1", "--format=%an, %ce")).toBe("At Work, work@example.com");
  });
});
