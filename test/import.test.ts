import { cpSync, mkdirSync, readdirSync, renameSync, watch, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findCycles } from "../src/model/graph/cycles.ts";
import { graphOfTasks, linksOf } from "../src/model/graph/graph.ts";
import { breakDeadlocks } from "../src/tracking/importers/deadlocks.ts";
import { importer, jsonLines, remarksOf, waits } from "./support/import.ts";
import { SAMPLES } from "./support/import-samples.ts";
import { project, scratch } from "./support/repo.ts";

test("the command previews, imports and reports, and the original id finds the task", () => {
  const repo = project({ ...SAMPLES.beads, "plan.md": '- [ ] $(touch x); "$& \x1b[31m\n' });
  expect(repo.run("import", ".beads", "--dry-run").stdout).toContain("Would import 3 tasks from beads");
  expect(repo.json("list", "--all")).toEqual([]);

  const { stdout } = repo.run("import", ".beads");
  expect(stdout).toContain("Imported 3 tasks from beads: 3 new");
  expect(stdout).toContain("bd-2 depends on bd-9");
  expect(repo.json("show", "BD-1.1").title).toBe("Seed");
  expect(repo.json("search", "bd-1.1").map(({ title }) => title)).toEqual(["Seed"]);

  expect(repo.run("import", "plan.md").stdout).toContain("Next: coppice run t-");
  expect(repo.json("ready").map(({ title }) => title)).toContain('$(touch x); "$& \x1b[31m');
  expect(repo.git("status", "--porcelain")).toBe("?? .coppice/");
  expect(repo.error("import", "nowhere")).toMatchObject({ status: 1, code: "not_found" });
  expect(repo.error("import", "plan.md", "--format", "trello")).toMatchObject({ status: 2 });
});

test("an export comes back with every field, and an old one undoes nothing", () => {
  const [first, second] = [project({ "a.txt": "one\n" }), project()];
  const epic = first.add("Menu", "--kind", "project");
  const seed = first.add("Seed: 1.10", "--parent", epic, "-d", "Why\n\n---\nnot: keys", "--label", "007", "-p", "0");
  first.write(
    ".coppice/tasks/by-hand.md",
    `---\ntitle: Index\ndependsOn: ${seed}\nsize: { days: 2 }\nanchors: [{ path: a.txt, span: [0, 3] }]\n---\n`,
  );
  first.json("note", seed, "Twice");
  first.json("note", seed, "Twice");
  first.json("claim", seed, "--lease", "1h");
  const claimed = first.json("export").map((task) => ({ ...task, data: task.id === seed ? { pr: "12" } : {} }));

  second.write("old.jsonl", jsonLines(...claimed));
  second.json("import", "old.jsonl");
  expect(second.json("export")).toEqual(claimed);

  first.json("done", seed, "-m", "Shipped");
  second.write("new.jsonl", first.run("export").stdout);
  second.json("import", "new.jsonl");
  const finished = first.json("export");
  for (const repo of [first, second]) {
    repo.json("import", second.path("old.jsonl"));
    expect(repo.json("export")).toMatchObject(finished);
  }
});

test("any text survives in a task's file, and a second import of it changes nothing", async () => {
  const odd = fc.constantFrom(
    "\n",
    "\r\n",
    "---",
    ": ",
    " #",
    '"',
    "\\",
    "\0",
    "\u0085",
    "\u2028",
    "\uFEFF",
    "\x7f",
    "null",
    "1.10",
    ",",
  );
  const text = fc
    .array(fc.oneof(odd, fc.string({ unit: "binary", maxLength: 3 })), { maxLength: 5 })
    .map((parts) => `a${parts.join("")}z`);
  const value = fc.oneof(
    text,
    fc.integer(),
    fc.boolean(),
    fc.array(text),
    fc.dictionary(text, text, { noNullPrototype: true }),
  );
  const fields = fc.dictionary(text, value, { maxKeys: 3, noNullPrototype: true });
  const task = fc.record({
    title: text,
    description: text,
    labels: fc.array(text, { maxLength: 2 }),
    fields,
    assignee: text,
  });
  const rows = fc.sample(task, 300).map((row, index) => ({ id: `t-${index}`, ...row, notes: [{ text: row.title }] }));
  const [first, clone] = [await importer(), await importer()];
  first.load({ "tasks.jsonl": jsonLines(...rows) });
  expect(first.load({}, { path: "tasks.jsonl" })).toMatchObject({ unchanged: 300, remarks: [] });

  cpSync(first.repo.path(".coppice"), clone.repo.path(".coppice"), { recursive: true });
  const [stored, reread] = [first.tasks(), clone.tasks()];
  const withoutNul = (_, value) => (typeof value === "string" ? value.replaceAll("\0", "") : value);
  for (const { id, fields, notes, assignee } of JSON.parse(JSON.stringify(rows), withoutNul)) {
    const { title, description, labels } = stored[id];
    expect(stored[id]).toMatchObject({ fields, notes, assignee });
    expect(reread[id]).toMatchObject({ title, description, labels, fields });
  }
});

describe("importing again", () => {
  const issue = (id, more = {}) => ({ id, title: id, issue_type: "task", ...more });
  const blockedBy = (...ids) => ({ dependencies: ids.map((id) => ({ depends_on_id: id, type: "blocks" })) });
  const beads = (...issues) => ({ "issues.jsonl": jsonLines(...issues) });

  test("takes the source's changes and keeps Coppice's", async () => {
    const { repo, load, tasks } = await importer();
    const comments = [{ text: "First" }];
    load(beads(issue("a", { labels: ["old"], comments }), issue("b"), issue("c"), issue("d"), issue("gone")));
    repo.json("done", "a");
    repo.json("edit", "a", "-p", "0");
    repo.json("claim", "b");
    repo.json("block", "c", "-m", "Stuck");

    const report = load(
      beads(
        issue("a", { title: "Renamed", labels: ["new"], comments: [...comments, { text: "Second" }] }),
        ...["b", "c", "d"].map((id) => issue(id, { status: "closed" })),
        issue("e"),
      ),
    );
    expect(report).toMatchObject({ added: 1, updated: 3, unchanged: 1 });
    expect(tasks()).toMatchObject({
      a: {
        title: "Renamed",
        status: "done",
        priority: 0,
        labels: ["new"],
        notes: [{ text: "First" }, { text: "Second" }],
      },
      b: { status: "in_progress" },
      c: { status: "done" },
      d: { status: "done" },
      gone: { status: "open" },
    });
    expect(remarksOf(report)).toMatch(
      /The status changed both here and in the source.*: b\nNo longer in the source.*\(gone\)$/,
    );
  });

  test("drops a new link that would deadlock with one made here, and adds it once it would not", async () => {
    const { repo, load, tasks } = await importer();
    load(beads(issue("a"), issue("b")));
    repo.json("dep", "add", "a", "b");
    const files = beads(issue("a"), issue("b", blockedBy("a")));
    expect(load(files).dropped).toEqual([{ type: "dependsOn", from: "b", to: "a", reason: "deadlock" }]);
    repo.json("dep", "rm", "a", "b");
    load(files);
    expect(waits(tasks())).toEqual({ b: "a" });
  });

  test("reopens an epic that closed here when the source gives it more work", async () => {
    const { repo, load, tasks } = await importer();
    const child = (id) => issue(id, { dependencies: [{ depends_on_id: "epic", type: "parent-child" }] });
    load(beads(issue("epic", { issue_type: "epic" }), child("a")));
    repo.json("done", "a");
    expect(tasks().epic.status).toBe("done");
    load(beads(issue("epic", { issue_type: "epic" }), child("a"), child("b")));
    expect(tasks()).toMatchObject({ epic: { status: "open" }, a: { status: "done" } });
  });

  test("follows a renumbered item, and reopens the section that gains one", async () => {
    const { repo, load, tasks } = await importer();
    load({ "plan.md": "# Plan\n## 1. One\n- [ ] 1.1 Seed\n" });
    repo.json("done", "1.1");
    expect(tasks().plan.status).toBe("done");
    load({ "plan.md": "# Plan\n## 1. One ✅\n- [ ] 1.1 Schema\n- [ ] 1.2 Seed\n" });
    const statuses = Object.entries(tasks()).map(([name, { title, status }]) => `${name} ${title} ${status}`);
    expect(statuses.sort()).toEqual(["1 1. One ✅ open", "1.1 Schema open", "1.2 Seed done", "plan Plan open"]);
  });

  test("knows a plan that has moved, and tells it from a second plan with the same ids", async () => {
    const { repo, load } = await importer();
    const text = SAMPLES.checklist["plan.md"];
    load({ "a/tasks.md": text });
    renameSync(repo.path("a"), repo.path("archived"));
    expect(load({}, { path: "archived" })).toMatchObject({ added: 0, unchanged: 7 });
    expect(load({ "b/tasks.md": "## 1. Setup\n- [ ] 1.1 Add the schema\n- [ ] 1.2 Other\n" })).toMatchObject({
      added: 2,
    });
  });

  test("in a clone, finds the task files that git brought, and gives them their statuses", async () => {
    const [first, clone] = [await importer(), await importer()];
    first.load(SAMPLES.tk);
    cpSync(first.repo.path(".coppice"), clone.repo.path(".coppice"), { recursive: true });
    expect(clone.load(SAMPLES.tk)).toMatchObject({ added: 0, statuses: { in_progress: 1, done: 1 } });
  });
});

test("whatever the links, what is left of them cannot deadlock, and nothing goes unreported", () => {
  const id = fc.nat(11).map(String);
  const task = fc.record({ parent: fc.option(id, { freq: 2 }), dependsOn: fc.uniqueArray(id, { maxLength: 3 }) });
  const linksIn = (tasks) => linksOf(graphOfTasks([...tasks].map(([id, links]) => ({ id, ...links }))));
  const count = (tasks) =>
    [...tasks.values()].flatMap(({ parent, dependsOn }) => [parent ?? [], dependsOn].flat()).length;
  fc.assert(
    fc.property(fc.array(task, { minLength: 12, maxLength: 12 }), (list) => {
      const tasks = new Map(list.map((links, index) => [`${index}`, { ...links }]));
      const [stated, wasKnotted] = [count(tasks), findCycles(linksIn(tasks), tasks.keys()).length > 0];
      const dropped = breakDeadlocks(tasks, linksIn([]), () => 1);
      expect(findCycles(linksIn(tasks), tasks.keys())).toEqual([]);
      expect(count(tasks) + dropped.length).toBe(stated);
      expect(dropped.length > 0).toBe(wasKnotted);
    }),
    { numRuns: 500 },
  );
});

describe("an import that is killed", () => {
  const SIZE = 11_000;
  const start = () => {
    const repo = project();
    const path = `${scratch()}/tasks.jsonl`;
    writeFileSync(path, jsonLines(...Array.from({ length: SIZE }, (_, n) => ({ id: `t-${n}`, title: `Task ${n}` }))));
    mkdirSync(repo.path(".coppice/tasks"), { recursive: true });
    return { repo, folder: repo.path(".coppice/tasks"), ...repo.start("import", path) };
  };
  const filesIn = (folder) => readdirSync(folder).filter((name) => /^t-\d+\.md$/.test(name)).length;

  test("before it commits leaves nothing", async () => {
    const { repo, folder, child, printed, ended } = start();
    await printed(/Importing tasks: 10000 of 11000/);
    child.kill("SIGKILL");
    await ended;
    // On a busy machine the signal may come after the commit, and then the import is whole.
    const { length } = repo.json("list");
    expect([0, SIZE]).toContain(length);
    expect(filesIn(folder)).toBe(length);
  });

  test("while it writes the files is finished by the next command", async () => {
    const { repo, folder, child, ended } = start();
    const watcher = watch(folder, () => child.kill("SIGKILL"));
    const { signal } = await ended;
    watcher.close();
    expect(signal).toBe("SIGKILL");
    expect(repo.json("list")).toHaveLength(SIZE);
    expect(filesIn(folder)).toBe(SIZE);
  });
});
