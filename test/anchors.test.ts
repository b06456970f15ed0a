import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { SAMPLES } from "./support/code-samples.ts";
import { project, Repo, scratch } from "./support/repo.ts";

const { wrap, define, other } = SAMPLES.ts;
const FILE = "src/parcel.ts";
const files = { [FILE]: wrap([define("postage"), other]) };
const ids = (tasks) => tasks.map(({ id }) => id);

it("shows drift until it is accepted, and heals without touching the task file", () => {
  const repo = project(files);
  const { id, file } = new Repo(repo.path("src")).json("add", "Price it", "--at", "parcel.ts:5");
  const written = repo.read(file);
  expect(repo.json("context", id).anchors).toMatchObject([
    { state: "fresh", path: FILE, startLine: 3, endLine: 9, symbol: "Parcel.postage", moved: false },
  ]);
  expect(repo.json("drift", "--check")).toEqual([]);

  repo.write(FILE, wrap([other]));
  repo.write("src/prices.ts", wrap([define("postage", "rate", 250)]));
  expect(repo.run("context", id).stdout).toMatch(/drifted {2}src\/prices.ts:3-9 Parcel.postage \(was src\/parcel.ts#/);
  const check = repo.run("drift", "--check", "--json");
  expect([check.status, JSON.parse(check.stdout)[0].task.id]).toEqual([1, id]);
  expect(ids(repo.json("list", "--file", "src/prices.ts"))).toEqual([id]);
  expect(repo.json("list", "--file", FILE)).toEqual([]);
  expect(repo.read(file)).toBe(written);

  // What was remembered must not outlive the next edit.
  repo.write("src/prices.ts", wrap([define("postage")]));
  expect(repo.json("context", id).anchors[0]).toMatchObject({ state: "fresh", moved: true });
  repo.write("src/prices.ts", wrap([define("price")]));
  repo.json("anchor", "accept", id);
  expect(repo.json("context", id).anchors[0]).toMatchObject({ state: "fresh", symbol: "Parcel.price", moved: false });

  repo.write("src/prices.ts", "");
  expect(repo.error("anchor", "accept", id).message).toContain(`anchor rm ${id} 1`);
  repo.write("src/back.ts", wrap([define("price")]));
  expect(repo.json("context", id).anchors[0]).toMatchObject({ state: "fresh", path: "src/back.ts" });
  repo.write("src/back.ts", "");
  repo.json("done", id);
  expect(repo.json("drift")).toEqual([]);
});

it("adds an anchor once, and removes one by name or number", () => {
  const repo = project(files);
  const id = repo.add("Price it", "--at", `${FILE}#postage`);
  repo.json("anchor", "add", id, `${FILE}:4`, `${FILE}#label`, FILE);
  const symbols = () => repo.json("show", id).anchors.map(({ symbol }) => symbol);
  expect(symbols()).toEqual(["Parcel.postage", "Parcel.label", undefined]);
  expect(repo.error("anchor", "rm", id, "other.ts").message).toContain("2  src/parcel.ts:11-13 Parcel.label");
  repo.json("anchor", "rm", id, `${FILE}#postage`, FILE);
  expect(symbols()).toEqual(["Parcel.label"]);
  repo.json("anchor", "rm", id, "1");
  expect(symbols()).toEqual([]);
});

it("names the tasks that a diff touches", () => {
  const repo = project(files);
  const [postage, label] = ["postage", "label"].map((name) => repo.add(name, "--at", `${FILE}#${name}`));
  repo.write(FILE, wrap([define("postage", "rate", 250), other]));
  repo.commit();
  repo.write(FILE, wrap([define("postage", "rate", 250)]));
  expect(ids(repo.json("list", "--touching", "HEAD"))).toEqual([label]);
  expect(ids(repo.json("list", "--touching", "HEAD~..HEAD"))).toEqual([postage]);
  expect(ids(repo.json("list", "--touching", "HEAD~"))).toEqual([postage, label]);
  expect(repo.error("list", "--touching", "nowhere").code).toBe("not_found");
});

it("looks in the worktree that it is run from", () => {
  const repo = project(files);
  const id = repo.add("Price it", "--at", `${FILE}#postage`);
  const worktree = new Repo(join(scratch(), "tree"));
  repo.git("worktree", "add", worktree.dir);
  worktree.write(FILE, wrap([define("price")]));
  expect([worktree, repo].map((each) => each.json("context", id).anchors[0].state)).toEqual(["drifted", "fresh"]);
});

describe("bad anchors", () => {
  it("are refused with the cause, and no task is made", () => {
    const repo = project({
      ...files,
      "logo.png": Buffer.from([137, 80, 0, 1]),
      "twice.py": "def f(): 1\ndef f(a): 2\n",
    });
    const outside = scratch();
    writeFileSync(join(outside, "notes.txt"), "private\n");
    symlinkSync(outside, repo.path("link"));
    const causes = {
      "../notes.txt": /outside the repository/,
      "link/notes.txt:1": /outside the repository/,
      ".git/config": /outside the repository/,
      "logo.png": /binary/,
      ".": /not a file/,
      "missing.ts:3": /no file missing.ts\./,
      [`${FILE}:15`]: /past the end.*14 lines/,
      [`${FILE}:5-3`]: /first line to its last/,
      [`${FILE}#postag`]: /no symbol named postag[\s\S]*Parcel.postage/,
      "twice.py#f": /several[\s\S]*twice.py:1 {2}f\(\)\n {2}twice.py:2 {2}f\(a\)/,
    };
    for (const [at, cause] of Object.entries(causes)) expect(repo.error("add", "T", "--at", at).message).toMatch(cause);
    expect(repo.json("list")).toEqual([]);
  });

  it("in a task file are not read, and spoil no other", () => {
    const repo = project(files);
    const outside = scratch();
    writeFileSync(join(outside, "notes.txt"), "private\n");
    symlinkSync(join(outside, "notes.txt"), repo.path("link.txt"));
    const anchors = ["link.txt", `${outside}/notes.txt:1`, `${FILE}#label`, `${FILE}:4`];
    repo.write(".coppice/tasks/typed.md", `---\ntitle: Typed\nanchors: ${JSON.stringify(anchors)}\n---\n`);
    const { status, stdout, stderr } = repo.run("context", "typed", "--json");
    expect([status, stdout.includes("private")]).toEqual([1, false]);
    expect(stderr).toContain("link.txt leads outside the repository");
    const found = JSON.parse(stdout).anchors.map(({ state, symbol }) => symbol ?? state);
    expect(found).toEqual(["gone", "gone", "Parcel.label", "Parcel.postage"]);
  });
});

describe("scan", () => {
  it("takes comments, and nothing that only looks like one", () => {
    const repo = project({
      "a.ts":
        '// TODO(ana): retry when the\n// server is busy\nconst s = "// TODO: a string"; // FIXME handle zero\n// The TODO list\n/*\n * TODO\n */\n',
      "b.yaml": "port: 80 # TODO: use TLS\r\n",
      "c.md": "# TODO: a heading\n<!-- TODO: add a picture -->\n`<!-- TODO: quoted -->`\n",
      ".gitignore": "built.js\n",
      "built.js": "// TODO: ignored\n",
    });
    expect(repo.error("scan", "b.yml").code).toBe("not_found");
    expect(repo.json("scan", "b.yaml", "--dry-run").added).toMatchObject([{ title: "use TLS", task: null }]);
    expect(repo.json("scan").added.map(({ task }) => [task.title, task.kind])).toEqual([
      ["retry when the server is busy", "task"],
      ["handle zero", "bug"],
      ["TODO in a.ts", "task"],
      ["use TLS", "task"],
      ["add a picture", "task"],
    ]);
  });

  it("never adds a comment twice, and reports one that has gone", () => {
    const code = (name, comment) => `def ${name}():\n    # ${comment}\n    return ${name}_value\n\n`;
    const repo = project({ "a.py": code("load", "TODO: cache the result") + code("save", "TODO: check the input") });
    const [cache, check] = repo.json("scan").added.map(({ task }) => task.id);
    repo.json("cancel", cache);
    repo.git("mv", "a.py", "b.py");
    repo.write("b.py", code("load", "TODO: cache the result") + code("save", "TODO: check all the input"));
    expect(repo.json("scan")).toEqual({ added: [], gone: [] });

    repo.write(
      "b.py",
      code("drop", "TODO: cache the result") + code("load", "TODO: cache the result") + code("save", "TODO: log it"),
    );
    const { added, gone } = repo.json("scan");
    expect(added.map(({ symbol }) => symbol)).toEqual(["drop", "save"]);
    expect(ids(gone)).toEqual([check]);

    // The same words in unrelated code are another comment.
    repo.commit();
    repo.write("b.py", repo.read("b.py").replace("    # TODO: log it\n", ""));
    repo.write("c.py", code("send", "TODO: log it"));
    const later = repo.json("scan");
    expect([later.added.map(({ path }) => path), ids(later.gone)]).toEqual([["c.py"], [check, added[1].task.id]]);
  });
});
