import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CoppiceError } from "../src/model/errors.ts";
import { READERS } from "../src/tracking/importers/readers.ts";
import { ForeignRecord } from "../src/tracking/importers/record.ts";
import { Remarks } from "../src/tracking/importers/remarks.ts";
import { applyVerb } from "../src/tracking/tasks/status-change.ts";
import { importer, jsonLines, readItems, remarksOf, waits } from "./support/import.ts";
import { SAMPLES } from "./support/import-samples.ts";

async function imported(files) {
  const { load, tasks } = await importer();
  const report = load(files);
  return { report, tasks: tasks() };
}

test("Beads", async () => {
  const { report, tasks } = await imported(SAMPLES.beads);
  expect(Object.keys(tasks).sort()).toEqual(["bd-1", "bd-1.1", "bd-2"]);
  expect(tasks["bd-1"]).toMatchObject({ kind: "project", status: "open", createdAt: "2026-01-02T11:04:05.123Z" });
  expect(tasks["bd-1.1"]).toMatchObject({
    description: "Why\n\n## Acceptance Criteria\n\n- It works",
    status: "done",
    resolution: "Shipped",
    priority: 0,
    assignee: "agent-1",
    labels: ["db"],
    parent: "bd-1",
    updatedAt: "2026-01-05T00:00:00Z",
    notes: [{ text: "Looks right", author: "agent-2", at: "2026-01-04T00:00:00Z" }],
    fields: {
      estimated_minutes: 30,
      links: [
        { type: "discovered-from", to: "bd-2" },
        { type: "parent-child", to: "bd-2" },
      ],
    },
  });
  expect(tasks["bd-2"]).toMatchObject({ status: "in_progress", leaseUntil: null, dependsOn: ["bd-1.1"] });
  expect(tasks["bd-2"].fields).toEqual({ "original status": "hooked" });
  expect(report.dropped).toEqual([
    { type: "parent", from: "bd-1.1", to: "bd-2", reason: "further_parent" },
    { type: "dependsOn", from: "bd-2", to: "bd-9", reason: "dangling" },
  ]);
  expect(remarksOf(report)).toMatch(
    /"hooked" was read as in_progress: bd-2\n.*"discovered-from" link.*: bd-1.1\n.*deleted: bd-2 → bd-3\n.*deleted in Beads: bd-3/,
  );
});

test("of two lines for one Beads issue, the one updated last counts", async () => {
  const rows = ["03", "01"].map((day) => ({ id: "bd-1", title: day, updated_at: `2026-01-${day}T00:00:00Z` }));
  const { report, tasks } = await imported({ "issues.jsonl": jsonLines(...rows) });
  expect(Object.values(tasks).map(({ title }) => title)).toEqual(["03"]);
  expect(remarksOf(report)).toContain("several lines");
});

test("Backlog.md", async () => {
  const { report, tasks } = await imported(SAMPLES.backlog);
  expect(tasks["BACK-4.10"]).toMatchObject({
    title: "Seed the café menu",
    description: "Why\n\n## Acceptance Criteria\n- [ ] #1 It works",
    status: "review",
    assignee: "@agent-1, @agent-2",
    priority: 1,
    labels: ["db"],
    parent: "back-4",
    dependsOn: ["back-4.01"],
    createdAt: "2026-01-02T03:04:00Z",
    notes: [{ text: "Looks right", author: "@agent-2", at: "2026-01-04T10:00:00Z" }],
    fields: { reporter: "@agent-3", ordinal: 1000, "original status": "Needs Review" },
  });
  expect(tasks["back-4"]).toMatchObject({ title: "Menu: fix #12", kind: "project", status: "open" });
  expect(report).toMatchObject({ tasks: 3, dropped: [{ to: "draft-4", reason: "dangling" }] });
  expect(remarksOf(report)).toContain("drafts/");
});

test("two Backlog.md tasks with one id are both kept, each as itself", async () => {
  const { load } = await importer();
  const file = (title, status) => `---\nid: task-1\ntitle: ${title}\nstatus: ${status}\n---\n`;
  const first = load({
    "backlog/tasks/task-1 - B.md": file("B", "Done"),
    "backlog/tasks/task-1 - C.md": file("C", "To Do"),
  });
  expect(first).toMatchObject({ added: 2, statuses: { open: 1, done: 1 } });
  expect(remarksOf(first)).toContain("Several items have one id");
  expect(load({ "backlog/tasks/task-1 - A.md": file("A", "To Do") })).toMatchObject({ added: 1, unchanged: 2 });
});

test("Task Master", async () => {
  const { report, tasks } = await imported(SAMPLES.taskmaster);
  expect(tasks.master).toMatchObject({ kind: "project", description: "Main line" });
  expect(tasks[7]).toMatchObject({
    parent: "master",
    description: "## Details\n\nHow\n\n## Test Strategy\n\nRun it",
    fields: { complexity: 3 },
  });
  expect(tasks[8].kind).toBe("project");
  expect(tasks[8.1]).toMatchObject({ parent: "8", status: "in_progress", priority: 1 });
  expect(tasks[8.2].status).toBe("blocked");
  expect(tasks[1].parent).toBe("search");
  expect(waits(tasks)).toEqual({ 8: "7", 8.1: "7", 8.2: "8.1", 8.3: "8.2" });
  expect(report.dropped).toEqual([{ type: "dependsOn", from: "search:1", to: "search:7", reason: "dangling" }]);
});

test("a legacy Task Master file keeps its tasks when it gains tags", async () => {
  const { load } = await importer();
  const list = { tasks: [{ id: 1, title: "Schema" }] };
  expect(load({ "tasks.json": JSON.stringify(list) })).toMatchObject({ format: "taskmaster", added: 1, groups: 0 });
  const tagged = { "tasks.json": JSON.stringify({ copy: list, master: list }) };
  expect(load(tagged)).toMatchObject({ added: 1, updated: 1, groups: 2 });
  expect(load(tagged)).toMatchObject({ unchanged: 2 });
});

test("tk", async () => {
  const { report, tasks } = await imported(SAMPLES.tk);
  expect(tasks["mp-a1"]).toMatchObject({
    title: "Seed: the menu",
    description: "Why\n\n---\nstatus: closed\n# Not the title",
    status: "in_progress",
    kind: "bug",
    priority: 1,
    assignee: "@agent-1",
    labels: ["db", "café"],
    dependsOn: ["mp-b2"],
    notes: [{ text: "Looks right", at: "2026-01-04T10:00:00Z" }],
    fields: { links: ["mp-b2"], "external-ref": "gh: 12" },
  });
  expect(tasks["mp-b2"].status).toBe("done");
  expect(report.dropped).toMatchObject([{ from: "mp-b2", to: "mp-zz" }]);
});

test("queue folders", async () => {
  const { report, tasks } = await imported(SAMPLES.octopoid);
  expect(tasks["TASK-a1"]).toMatchObject({
    title: "Seed the café",
    description: "## Context\n\nWhy",
    status: "open",
    priority: 1,
    labels: ["implement"],
    parent: "menu",
    dependsOn: ["TASK-b2", "TASK-c3"],
    fields: { branch: "main" },
  });
  expect(tasks["TASK-b2"]).toMatchObject({ status: "in_progress", assignee: "agent-1", dependsOn: [] });
  expect(tasks["TASK-c3"].status).toBe("done");
  expect(tasks.notes).toMatchObject({ title: "notes", description: "Nobody knows why.", status: "blocked" });
  expect(report.dropped).toEqual([]);
  expect(remarksOf(report)).toContain("done/TASK-c3.md, not incoming/TASK-c3.md");
});

test("Beads: only work is offered, and only once nothing holds it", async () => {
  const issue = (id, more = {}, links = {}) => ({
    id,
    title: id,
    issue_type: "task",
    ...more,
    dependencies: Object.entries(links).map(([to, type]) => ({ depends_on_id: to, type })),
  });
  const { load, ready, tasks, workspace } = await importer();
  const tomorrow = Date.now() + 86_400_000;
  load({
    "issues.jsonl": jsonLines(
      issue("gate", { issue_type: "gate", await_type: "human" }),
      issue("guarded", {}, { gate: "blocks" }),
      issue("mail", { issue_type: "message" }),
      issue("wisp", { ephemeral: 1 }, { epic: "parent-child" }),
      issue("pinned", { pinned: true }),
      issue("under-pinned", { ephemeral: 0 }, { pinned: "parent-child" }),
      issue("template", { is_template: true }),
      issue("under-template", {}, { template: "parent-child" }),
      issue("epic", { issue_type: "epic" }),
      issue("child", {}, { epic: "parent-child" }),
      issue("fan-in", {}, { epic: "waits-for" }),
      issue("worked", { status: "closed", close_reason: "Shipped" }),
      issue("broke", { status: "closed", close_reason: "Failed twice" }),
      ...["child", "worked", "broke"].map((id) => issue(`if-${id}-fails`, {}, { [id]: "conditional-blocks" })),
      issue("later", { defer_until: new Date(tomorrow).toISOString() }),
      issue("due", { defer_until: "2020-01-01T00:00:00Z" }),
    ),
  });
  expect(ready()).toEqual(["child", "due", "if-broke-fails", "under-pinned"]);
  expect(tasks()["if-worked-fails"].status).toBe("cancelled");

  applyVerb(workspace, tasks().child.id, "done", { actor: "tester" });
  applyVerb(workspace, tasks().gate.id, "reopen", { actor: "tester" });
  expect(ready()).not.toContain("gate");
  applyVerb(workspace, tasks().gate.id, "done", { actor: "tester" });
  vi.useFakeTimers({ now: tomorrow + 1000, toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  expect(ready()).toEqual(["due", "epic", "fan-in", "guarded", "if-broke-fails", "later", "under-pinned"]);
});

test("Backlog.md: the last status is the finished one, and files written by hand are read", async () => {
  const file = (id, status, end = "---\n") => `---\nid: task-${id}\ntitle: T\nstatus: ${status}\n${end}`;
  const { report, tasks } = await imported({
    "backlog/config.yml": "statuses:\n  - Offen\n  - 'Fertig'\n",
    "backlog/tasks/task-1 - T.md": file(1, "Fertig"),
    "backlog/completed/task-2 - T.md": file(2, "Abgelegt"),
    "backlog/tasks/task-3 - T.md": file(3, "Offen", "---## Description\n\nWhy\n"),
    "backlog/tasks/task-4 - By-hand.md": "# Task 4: Add tips\n\n**Status:** Fertig\n",
    "backlog/tasks/task-5 - Round-prices.md": "To the cent.\n",
  });
  expect(tasks).toMatchObject({
    "task-1": { status: "done" },
    "task-2": { status: "done" },
    "task-3": { status: "open", description: "Why" },
    "task-4": { status: "done", title: "Add tips" },
    "task-5": { status: "open", title: "Round prices", description: "To the cent." },
  });
  expect(remarksOf(report)).toMatch(/closing "---": .*task-3.*\n.*its name and text .*task-4.*task-5/s);
});

test("GSD: a checkpoint waits for a person, and a phase's plans for one another", async () => {
  const { load, tasks } = await importer();
  const [plan] = Object.values(SAMPLES.gsd);
  const report = load({
    "02-menu/02-01-PLAN.md": plan,
    "02-menu/02-01-SUMMARY.md": "Built.",
    "02-menu/02-02-PLAN.md": plan.replace("[]", '["02-01"]'),
  });
  expect(tasks()).toMatchObject({
    "02-01.2": { status: "done" },
    "02-02.1": { title: "Add the schema", status: "open" },
    "02-02.2": { title: "The menu page", status: "blocked" },
    "02-02.3": { dependsOn: ["02-02.2"] },
    plan: { title: "02-02: Serve the café's menu.", dependsOn: ["plan"] },
  });
  expect(report.checks).toEqual([{ task: "02-02.1", command: "npm test -- schema && npm run lint", used: false }]);
  expect(load({}, { path: "02-menu/02-02-PLAN.md" })).toMatchObject({ added: 0 });
});

test("Ralph", async () => {
  const { report, tasks } = await imported(SAMPLES.ralph);
  expect(tasks).toMatchObject({
    plan: { title: "Café: ralph/menu", description: "## rules\n\n- Keep prices in cents" },
    "US-001": { status: "done" },
    "US-002": {
      description: "Why\n\n## Acceptance Criteria\n\n- `npm test` passes\n- `seed` exists\n\n## files\n\n- seed.ts",
    },
  });
  expect(waits(tasks)).toEqual({ "US-003": "US-002" });
  expect(report.checks).toMatchObject([{ task: "US-002", command: "npm test" }]);
});

test("gh issue list", async () => {
  const { tasks } = await imported(SAMPLES.github);
  expect(Object.values(tasks).map(({ status, kind }) => `${status} ${kind}`)).toEqual([
    "done task",
    "cancelled task",
    "open bug",
    "open draft",
  ]);
  expect(tasks[3]).toMatchObject({ description: "Why", labels: ["bug"], assignee: "agent-1", dependsOn: ["1"] });
  expect(tasks[3].notes).toMatchObject([{ text: "Use cents", author: "agent-2" }]);
});

test("Jira, in English and in another language", async () => {
  const { tasks } = await imported(SAMPLES.jira);
  expect(tasks).toMatchObject({
    "CAF-1": { kind: "project", createdAt: "2026-01-02T15:04:00Z" },
    "CAF-2": {
      description: 'Say "why"\nin two lines',
      status: "in_progress",
      priority: 0,
      labels: ["db", "menu"],
      parent: "CAF-1",
      notes: [{ text: "Looks right; go on", author: "agent-2", at: "2026-01-04T09:00:00Z" }],
    },
    "CAF-3": { status: "done" },
    "CAF-4": { status: "cancelled" },
  });
  expect(waits(tasks)).toEqual({ "CAF-2": "CAF-3", "CAF-4": "CAF-2" });
  const french = await imported({
    "a.csv": "Résumé;Clé de ticket;État;Résolution\nMenu;CAF-1;Servi;Terminé\nFax;CAF-2;À faire;\n",
  });
  expect(french.tasks).toMatchObject({ "CAF-1": { title: "Menu", status: "done" }, "CAF-2": { status: "open" } });
});

test("Linear, also as a spreadsheet saves it", async () => {
  const [text] = Object.values(SAMPLES.linear);
  const tabs = `My export\n\t\t\n${text.replace(/,(?! )/g, "\t").replace("\n", "\t\n\t\t\n")}\t\tTotal\n`;
  for (const saved of [text, Buffer.from(`\uFEFF${tabs}`, "utf16le")]) {
    const { report, tasks } = await imported({ "linear.csv": saved });
    expect(report.tasks).toBe(4);
    expect(tasks).toMatchObject({
      "CAF-1": {
        description: "- One table",
        status: "done",
        priority: 2,
        parent: "Menu",
        createdAt: "2026-01-02T10:04:05Z",
      },
      "CAF-2": { status: "open", kind: "bug", priority: 0, labels: ["Bug", "db"], dependsOn: ["CAF-1"] },
      "CAF-3": { kind: "draft", priority: 3, parent: "CAF-2" },
      "CAF-4": { status: "cancelled", parent: null },
    });
  }
});

describe.each(Object.entries(SAMPLES))("%s", (format, files) => {
  const mapTexts = (change) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, change(text)]));

  test("gives the same result however it was saved", async () => {
    const { repo, load } = await importer();
    const read = (saved) => {
      for (const [path, text] of Object.entries(saved)) repo.write(path, text);
      return readItems(repo.dir, Object.keys(saved)[0].split("/")[0]);
    };
    const clean = read(files);
    expect(load(files).format).toBe(format);
    const savings = {
      "Windows line ends and a BOM": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
      "old Mac line ends": (text) => text.replaceAll("\n", "\r"),
      "empty lines around it": (text) => `\n\n${text}\n\n \n`,
      "no-break spaces": (text) => text.replace(/(?<=^#|^-|^ROLE:) (?=\[|implement)/gm, "\u00a0"),
      "no last line end": (text) => text.trimEnd(),
      "stray spaces": (text) => text.replace(/^(?:-|\w+:|\s*[{"]|# \[).*[^-]$/gm, "$& "),
      "another letter case": (text) =>
        text
          .replace(/(?<="status": ?")[\w-]+|\[x\]|^(?:deps|priority|title):/gm, (word) => word.toUpperCase())
          .replace(/"(HOOKED|DEFERRED)"|^(ROLE|BLOCKED_BY):/gm, (word) => word.toLowerCase()),
    };
    for (const [how, save] of Object.entries(savings)) {
      const saved = read(mapTexts(save));
      for (const task of saved.items)
        task.description = task.description.replace(/ +$/gm, "").replaceAll("\u00a0", " ");
      expect(saved, how).toEqual(clean);
    }
  });

  test("is read or clearly refused, whatever is cut from it or put in it", () => {
    const junk = fc.constantFrom(
      "",
      "\n",
      "---\n",
      "[",
      "]",
      "{",
      '"',
      ": ",
      "- [ ] ",
      "# ",
      "null",
      "&a *a",
      "@",
      "\t",
      "```",
      "__proto__",
    );
    const edit = fc.tuple(fc.nat(), fc.nat(40), fc.oneof(junk, fc.string({ unit: "binary", maxLength: 4 })));
    const damage = (text, [at, length, put]) =>
      text.slice(0, at % text.length) + put + text.slice((at % text.length) + length);
    const [path, text] = Object.entries(files)[0];
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 4 }), (edits) => {
        try {
          const items = READERS[format]([{ name: path, path, text: edits.reduce(damage, text) }], {
            remarks: new Remarks(),
          });
          for (const { key, title, priority } of items) {
            expect([typeof key, typeof title, [0, 1, 2, 3, 4].includes(priority)]).toEqual(["string", "string", true]);
          }
        } catch (error) {
          if (!(error instanceof CoppiceError)) throw error;
          expect(error.message).toMatch(/^[^:,]+\.\w+(:\d+|, (tag|task|item))/);
        }
      }),
      { numRuns: 400 },
    );
  });
});

test.each([
  ["issues.jsonl", '{"id":"bd-1","title":"A"}\n\n{"id":"bd-2","tit', /^issues.jsonl:3: the JSON is cut short/],
  ["issues.jsonl", '{"id":"bd-1","title":"A"}\n<<<<<<< HEAD\n', /^issues.jsonl:2: a merge conflict/],
  ["issues.jsonl", '{"id":"bd-1"}', /^issues.jsonl:1: this item has no title/],
  ["tasks.json", '{\n  "tasks": [\n    { "id": 1,\n', /^tasks.json:3: the JSON is cut short/],
  ["tasks.json", '{\n  "tasks": [\n    oops,\n    1\n  ]\n}', /^tasks.json:3: /],
  ["package.json", '{\n  "name": "a"\n}', /^package.json:1: this file fits none of the formats/],
  ["out.jsonl", '{"id":"../a","title":"A"}', /^out.jsonl:1: id: it must be a plain file name/],
  ["out.jsonl", '{"id":"a","title":"A","status":"nearly"}', /^out.jsonl:1: status: "nearly" is not a status/],
  ["out.jsonl", '{"id":"a","title":"A"}\n{"id":"A","title":"B"}', /^out.jsonl:2: the id A is also at out.jsonl:1/],
  [
    "out.jsonl",
    jsonLines({ id: "a", title: "A" }, { id: "b", title: "x".repeat(501) }),
    /^out.jsonl:2: .*500 characters/,
  ],
  [
    "out.jsonl",
    jsonLines({ id: "a", title: "A" }, { id: "b", title: "B", description: "x".repeat(2 ** 20) }),
    /^out.jsonl:2: .*1 MiB/,
  ],
  [
    "out.jsonl",
    jsonLines(...Array.from({ length: 101 }, (_, n) => ({ id: `a${n}`, title: "A", parent: `a${n - 1}` }))),
    /^out.jsonl:101: .*100 levels/,
  ],
  ["backlog/tasks/task-1 - A.md", "---\nid: task-1\ntit", /task-1 - A.md:1: the front matter has no closing/],
  ["backlog/tasks/task-1 - A.md", "", /task-1 - A.md:1: the file is empty/],
  [".tickets/a-1.md", "---\nid: a-1\n---\n", /a-1.md:4: the ticket has no "# Title"/],
  ["TASK-a1.md", "# [TASK-a1] A\n\n- [ ] It works\n", /one task of .* Import its folder/],
  ["cards.json", '[{"id":"a","title":"A","completed":true}]', /^cards.json:1: this file fits none/],
  ["prices.csv", "Title,Price\nSoup,4\n", /^prices.csv:1: this file fits none/],
  ["a.csv", 'Summary,Issue key\n"A\nB",K-1\nC, and D,K-2\n', /^a.csv:4: this row has more cells than the header/],
  ["a.csv", 'Summary,Issue key\n"A,K-1\n', /^a.csv:2: the CSV is cut short/],
  ["01-PLAN.md", "<tasks>\n<task>\n<name>A</name>\n", /^01-PLAN.md:2: this <task> is never closed/],
  ["docs/guide.md", "# Guide\n", /^docs holds no tasks in a known format/],
  ["notes.md", "# Notes\n\n- A plain list\n", /^notes.md:1: found no checkboxes/],
  ["plan.md", "- [ ] A\n\n```\ncode\n\n- [ ] B\n", /^plan.md:3: this code block is never closed/],
  ["plan.md", `- [ ] A\n- [ ] ${"B".repeat(10_000)}\n`, /^plan.md:2: .*10000 characters/],
  ["plan.md", "- [ ] A\n".repeat(2 ** 17 + 1), /plan.md is over the limit of 1 MiB/],
  ["plan.md", Buffer.from("- [ ] Café\n", "latin1"), /^plan.md is not UTF-8/],
  ["plan.md", Buffer.from("- [ ] A\n", "utf16le"), /^plan.md is not UTF-8/],
])("bad input %# (%s) is refused with its place, and imports nothing", async (path, text, message) => {
  const { load, tasks } = await importer();
  expect(() => load({ [path]: text })).toThrow(message);
  expect(tasks()).toEqual({});
});

test("a backlog is the same one from its project's root, its folder or its file", async () => {
  const paths = {
    beads: [".beads/issues.jsonl"],
    taskmaster: [".taskmaster/tasks"],
    backlog: ["backlog/tasks"],
    tk: [],
    octopoid: [],
  };
  for (const [format, others] of Object.entries(paths)) {
    const { load } = await importer();
    const { tasks } = load(SAMPLES[format]);
    for (const path of [".", ...others]) expect(load({}, { path }), path).toMatchObject({ format, unchanged: tasks });
  }
});

test("a folder with two backlogs names both, unless the format is given", async () => {
  const { load } = await importer();
  expect(() => load({ ...SAMPLES.beads, ...SAMPLES.tk }, { path: "." })).toThrow(".beads/issues.jsonl, .tickets");
  expect(load({}, { path: ".", format: "tk" }).tasks).toBe(2);
});

test.each([
  ["Needs Review", "review"],
  ["Ready for QA", "review"],
  ["Ready", "open"],
  ["Not Started", "open"],
  ["Backlog", "open"],
  ["In Development", "in_progress"],
  ["On Hold", "blocked"],
  ["Won't Do", "cancelled"],
  ["✅ Shipped", "done"],
])("the custom status %s is read as %s, and reported", (word, status) => {
  const remarks = new Remarks();
  expect(new ForeignRecord({ status: word }, "a.md:1", remarks).status()).toBe(status);
  expect(remarks.list()).toHaveLength(1);
});
