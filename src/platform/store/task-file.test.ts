import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { KINDS } from "../../model/task.ts";
import { emptyContent, fileWarning, readTaskFile } from "./read-task-file.ts";
import { editTaskFile, renderTaskFile, tidyContent } from "./write-task-file.ts";

const read = (text) => readTaskFile(text, "t.md", 0);
const edit = (text, change) => editTaskFile(text, "t.md", read(text), { ...read(text), ...change });

const CLEAN = "---\ntitle: Fix login\nkind: bug\npriority: 1\nlabels: [auth]\ndependsOn: [t-1]\n---\nOne.\nTwo.\n";

describe("reading", () => {
  test.each([
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR alone", CLEAN.replaceAll("\n", "\r")],
    ["no-break spaces", CLEAN.replaceAll(": ", ":\u00a0")],
    ["a byte order mark", `\uFEFF${CLEAN}`],
    ["blank lines around it", `\n\n${CLEAN}\n\n`],
    ["no final newline", CLEAN.trimEnd()],
    ["trailing spaces", CLEAN.replace(/^(---|\w+:.*)$/gm, "$1  ")],
    [
      "another letter case",
      CLEAN.replace("title", "Title").replace("kind: bug", "KIND: Bug").replace("dependsOn", "depends_on"),
    ],
    ["P1", CLEAN.replace("priority: 1", "priority: P1")],
    ["high", CLEAN.replace("priority: 1", "priority: High")],
    ["single values for lists", CLEAN.replace(/[[\]]/g, "")],
    ["block lists", CLEAN.replace(/ \[(.*)\]/g, "\n  - $1")],
    ["empty keys", CLEAN.replace("kind:", "parent:\nanchors: []\nkind:")],
    ["a heading for a title", CLEAN.replace("title: Fix login\n", "").replace("One.", "# Fix login\n\nOne.")],
  ])("a file with %s reads as the clean one does", (_name, text) => {
    expect(read(text)).toEqual({
      ...emptyContent("Fix login", 0),
      kind: "bug",
      priority: 1,
      labels: ["auth"],
      dependsOn: ["t-1"],
      description: "One.\nTwo.",
    });
  });

  test.each([
    ["Fix login", "Fix login"],
    ["\uFEFF# Fix login\r\n", "Fix login"],
    ["Fix login\n=====\n", "Fix login"],
    ["---\ntitle: 1.10\n---", "1.10"],
    ["---\ntitle: Fix crash #12\n---", "Fix crash #12"],
    ["---\ntitle: Fix crash # soon\n---", "Fix crash"],
  ])("%j has the title %j", (text, title) => {
    expect(read(text)).toEqual(emptyContent(title, 0));
  });

  test("text in the description is never read as fields", () => {
    const content = read("---\ntitle: A\n---\nText\n---\npriority: 0\nstatus: closed\n---\n");
    expect(content).toMatchObject({ priority: 2, description: "Text\n---\npriority: 0\nstatus: closed\n---" });
    expect(content.fields).toEqual({});
  });

  test.each([
    ["---\nkind: bug\ntitle: Fix: login\n---\n", /^t\.md:3: .*quotes/],
    [
      "---\ntitle: A\n<<<<<<< HEAD\npriority: 1\n=======\npriority: 3\n>>>>>>> other\n---\n",
      /^t\.md:3: a merge conflict/,
    ],
    ["<<<<<<< HEAD\n---\ntitle: A\n---\n", /^t\.md:1: a merge conflict/],
    ["---\ntitle: A\npriority: soon\n---\n", /^t\.md:3: priority: "soon" is not a priority/],
    ["---\ntitle: A\ncreatedAt: 01/02/2026\n---\n", /^t\.md:3: createdAt: "01\/02\/2026"/],
    ["---\ntitle: A\ncreatedAt: 2026-02-30\n---\n", /^t\.md:3: createdAt: "2026-02-30"/],
    ["---\ntitle: A\nTitle: B\n---\n", /^t\.md:3: Title: it is given twice/],
    ["---\ntitle: A\n", /^t\.md:1: .*no closing/],
    ["---\ntitle: A\nloop: &a [*a]\n---\n", /^t\.md:3: loop/],
    ["", /^t\.md:1: A task needs a title/],
    [`---\ntitle: ${"x".repeat(501)}\n---\n`, /^t\.md:2: .*limit of 500/],
  ])("a broken file is named with its line: %#", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test("a conflict in the description is a warning, unless it is shown as code", () => {
    expect(fileWarning("# A\n<<<<<<< HEAD\n", "t.md")).toBe("t.md:2: a merge conflict is unresolved");
    expect(fileWarning("# A\n```\n<<<<<<< HEAD\n```\n", "t.md")).toBeNull();
  });
});

describe("editing", () => {
  const BY_HAND =
    "\uFEFF---\r\n# Mine\r\nPriority: high # for now\r\nTitle:   'Pay $1'\r\nowner: {team: a}\r\nlabels:\r\n  - x\r\n---\r\n\r\nBody  \r\n\r\n";

  test.each([
    [{ priority: 3 }, "Priority: high", "priority: 3"],
    [{ title: "Pay $15,000 $& $1" }, "Title:   'Pay $1'", 'title: "Pay $15,000 $& $1"'],
    [{ labels: [] }, "labels:\r\n  - x\r\n", ""],
    [{ parent: "t-1" }, "  - x\r\n", "  - x\r\nparent: t-1\r\n"],
    [{ description: "New\nlines" }, "\r\nBody  \r\n\r\n", "New\r\nlines\r\n"],
  ])("%j leaves every other byte as it was", (change, before, after) => {
    expect(edit(BY_HAND, change)).toBe(BY_HAND.replace(before, () => after));
  });

  test("a file whose lines end in CR alone stays so", () => {
    expect(edit("---\rtitle: A\r---\r", { priority: 0 })).toBe("---\rtitle: A\rpriority: 0\r---\r");
  });

  test("a file with no front matter gains some only when it must", () => {
    expect(edit("# Old\n\nBody\n", { title: "New" })).toBe("# New\n\nBody\n");
    expect(edit("# Old\n\nBody\n", { priority: 0 })).toBe("---\npriority: 0\n---\n# Old\n\nBody\n");
  });

  const awkward = fc.constantFrom(
    "---",
    "\n",
    "\r\n",
    "\r",
    ": ",
    " #",
    "$&",
    "null",
    '"',
    "'",
    "\\",
    "[",
    ",",
    "<<<<<<< ",
    "\u2028",
    "\u0085",
    "a:\u00a0",
    "\uFEFF",
    "\u007f",
    "é",
    "登",
    " ",
    "a",
    "1",
  );
  const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "grapheme", maxLength: 1 })), maxLength: 6 });
  const word = text.filter((value) => value.trim() !== "");
  const contents = fc
    .record({
      title: word,
      description: text,
      kind: fc.constantFrom(...KINDS),
      priority: fc.nat(4),
      labels: fc.array(text, { maxLength: 2 }),
      createdAt: fc.nat(),
      fields: fc.dictionary(word, fc.oneof(text, fc.integer(), fc.array(fc.boolean())), {
        maxKeys: 2,
        noNullPrototype: true,
      }),
    })
    .map((content) => tidyContent({ ...emptyContent("", 0), ...content }));

  test("whatever is written, or edited into any file, reads back the same", () => {
    const files = fc.oneof(
      contents.map(renderTaskFile),
      fc.constantFrom(CLEAN, BY_HAND, "# Plain\n", "---\n{ title: Flow }\n---\n"),
    );
    const property = fc.property(contents, files, (content, file) => {
      expect(read(renderTaskFile(content))).toEqual(content);
      expect(read(edit(file, content))).toEqual(content);
    });
    fc.assert(property, { numRuns: 300 });
  });
});

test.each([
  ["status: done", 't.md:3: a status in the file has no effect. Remove it, and use a command such as "coppice done"'],
  ["Blocked_by: [a]", "t.md:3: this key has no effect. Call it dependsOn"],
  ["depends:\r\n  - a", "t.md:3: this key has no effect. Call it dependsOn"],
  ["status: To Do", null],
  ["deps: []", null],
  ["depends_on: a", null],
  ["original status: done", null],
])("a key that seems to hold a task back, and does not, is named: %j", (line, warning) => {
  expect(fileWarning(`---\r\ntitle: A\r\n${line}\r\n---\r\nstatus: done\r\n`, "t.md")).toBe(warning);
});
