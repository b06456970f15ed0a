import fc from "fast-check";
import { expect, test } from "vitest";
import { Remarks } from "../remarks.ts";
import { readChecklist } from "./read.ts";

function read(text, name = "plan.md") {
  const remarks = new Remarks();
  const items = readChecklist([{ name, path: name, text }], { remarks });
  const tasks = items.filter(({ name }) => name.id !== undefined);
  return {
    items,
    plan: items[0],
    tasks: Object.fromEntries(tasks.map((item) => [item.key, item])),
    titles: tasks.map(({ title }) => title),
    remarks: remarks
      .list()
      .map(({ message, items }) => `${message}: ${items.join(", ")}`)
      .join("\n"),
  };
}

const waits = ({ dependsOn, impliedAfter }) => [...new Set([...dependsOn, ...impliedAfter])].join(" ");
const FENCE = "```";

test("the steps of one change are one task, named by their heading, with all their text", () => {
  const body = `**Files:** src/total.js

- [x] **Step 1: Write the failing test**

${FENCE}markdown
# Not a heading
${FENCE}js
    expect(total([])).toBe(0);
${FENCE}
### Task 9: Quoted
${FENCE}

Run: \`npm test -- one\`
Expected: FAIL

    ## Quoted by indenting

- [ ] **Step 2: Write the code**

Run: \`npm test -- total\`
Expected: PASS`;
  const { plan, tasks, remarks } = read(
    `# Basket\n\nKeep cents.\n\n---\n\n### Task 1: Totals\n\n${body}\n\n---\n\n### Task 2: Page\n\n- [x] Step 1: Draw it\n\n### Task 3: Tips\n\n**Depends on:** Task 1\n\n## Success criteria\n\n- [ ] It loads\n`,
  );
  expect(plan).toMatchObject({ title: "Basket", description: "Keep cents.\n\n## Success criteria\n\n- [ ] It loads" });
  expect(tasks).toEqual({
    1: expect.objectContaining({ title: "Totals", description: body, status: "open", check: "npm test -- total" }),
    2: expect.objectContaining({ title: "Page", status: "done" }),
    3: expect.objectContaining({ title: "Tips", dependsOn: ["1"] }),
  });
  expect(remarks).toMatch(/^These checkboxes say when the work is done.*Success criteria$/);
});

test("text after a checkbox is its own, but for a caption of the next list and a section's checkpoint", () => {
  const { items } = read(
    `## 1. One\n\n- [ ] A\n\nFor A:\n\n${FENCE}\n  code\n${FENCE}\n\n**Pages**\n\n- [ ] B\n\nFor B\n\n**Checkpoint**: it works\n\n## 2. Two\n- [ ] C\n`,
  );
  expect(items.map(({ description }) => description)).toEqual([
    "",
    "**Pages**\n\n**Checkpoint**: it works",
    `For A:\n\n${FENCE}\n  code\n${FENCE}`,
    "For B",
    "",
    "",
  ]);
});

test.each([
  [
    "numbered steps",
    "# Plan\n## Context\n1. Why\n2. Who\n## Steps\n1. **Model**: in cents\n2. Page\n## Verification\n1. Look\n2. Click",
    ["Model", "Page"],
  ],
  ["a bare list", "1. Model\n2. Page\n", ["Model", "Page"]],
  [
    "numbered headings",
    "# Plan\n## Changes\n### 1. Model\n1. a\n2. b\n### 2. Page\n## Testing checklist\n- [ ] Loads",
    ["Model", "Page"],
  ],
  [
    "numbered pieces, one with steps",
    "# Plan\n## 1. Model\nIn cents.\n## 2. Page\n### Steps\n1. a\n2. b",
    ["Model", "Page"],
  ],
  ["steps in bold", "# Plan\n\n**Step 1: Model**\n\n1. a\n2. b\n\n**Step 2: Page**\n", ["**Model**", "**Page**"]],
  [
    "phases",
    "# Plan\n## Phase 1: Model\n### Success Criteria:\n- [ ] Builds\n## Phase 2: Page\n### 2a. List\n### 2b. Form",
    ["Phase 1: Model", "List", "Form"],
  ],
  ["a phase with no checkboxes", "## Phase 1\n- [ ] Model\n## Phase 2: Page\nDraw it.", ["Model", "Phase 2: Page"]],
  [
    "a list of contents",
    "# Plan\n- [x] Task 1: Model\n- [ ] Task 2: Page\n## Task 1: Model\n## Task 2: Page",
    ["Model", "Page"],
  ],
  [
    "criteria under a caption",
    "## Phase 1\n**Acceptance Criteria:**\n- [ ] Loads\n\n**Tasks:**\n- [ ] Model",
    ["Model"],
  ],
  ["no steps", "# Tips plan\n## Design\nWhy.\n## Lessons\n1. One\n2. Two", ["Tips plan"]],
  ["one list under several headings", "# Plan\n## Soon\n1. Model\n## Later\n2. Page", ["Model", "Page"]],
  [
    "an order of work after its files",
    "# Plan\n## Files\n### New\n1. a\n### Old\n2. b\n## Build Order\n1. Model\n2. Page",
    ["Model", "Page"],
  ],
  [
    "steps of checking",
    "# Plan\n## Suggested Execution Tasks\n1. Model\n2. Page\n## Verification Steps\n1. a\n2. b\n3. c",
    ["Model", "Page"],
  ],
  [
    "chapters about itself",
    "# Plan\n## 1. Model\n## 2. Page\n## 3. Execution phases\n## 4. Out of scope",
    ["Model", "Page"],
  ],
  ["steps as bullets", "# Plan\n## Design\n- a\n- b\n- c\n## Steps\n- Model\n  - In cents\n- Page", ["Model", "Page"]],
  ["bullets that lost their indent", "# Plan\n## Todos\n- **Model**: a\n- In cents\n- **Page**: b", ["Model", "Page"]],
  ["aspects of one change", "# Tips plan\n## Implementation Details\n### Options\n### Features", ["Tips plan"]],
  [
    "a closing step that checks",
    "# Plan\n## 1. Model\n## 2. Page\n## 3. Final verification",
    ["Model", "Page", "Final verification"],
  ],
  [
    "an order that sums up its sections",
    "# Plan\n## 1. Model\n## 2. Page\n## 3. Order of work\n1. a\n2. b",
    ["Model", "Page"],
  ],
  [
    "numbered changes",
    "# Plan\n## Change 1: Model\n## Change 2: Page\n## Execution Order\n1. a\n2. b",
    ["Change 1: Model", "Change 2: Page"],
  ],
  ["a subject that is criteria", "## Search criteria\n- [ ] Model\n## Pages\n- [ ] Page", ["Model", "Page"]],
  ["a checklist of work", "## Approach\n1. Why\n2. How\n## Implementation checklist\n- [ ] Model", ["Model"]],
  ["prose and checks", "# Tips plan\n## Solution\nAdd tips.\n## Verification\n- [ ] Loads", ["Tips plan"]],
  ["only criteria", "# Add tips\nWhy.\n## Acceptance Criteria\n- [ ] Loads", ["Add tips"]],
  [
    "a story's notes",
    "# Story 1.4: Tips\n## Tasks / Subtasks\n- [ ] Task 1: Model\n## Dev Notes\n### Task 1: Hints\n## QA Results\n- [ ] Seen",
    ["Model"],
  ],
  ["tasks straight after its notes", "# Plan\n## Architecture\n### Task 1: Model\n### Task 2: Page", ["Model", "Page"]],
  ["tasks added under the notes", "## Tasks\n- [ ] 1. Model\n## Notes\n- [ ] 2. Page", ["Model", "Page"]],
  ["checks in a plain list", "## Build\n- [ ] Model\n## Verification\n- [ ] Test it", ["Model", "Test it"]],
  ["details of a ticked box", "- [x] Model\n  - [ ] In cents\n- [ ] Page", ["Model", "Page"]],
  ["steps that are the whole plan", "# Plan\n- [ ] Step 1: Model\n- [ ] Step 2: Commit", ["Model", "Commit"]],
])("the tasks of a plan with %s", (_, text, titles) => {
  expect(read(text).titles).toEqual(titles);
});

test.each([
  ["### Task 1: Model ✅", "done"],
  ["### Task 1: Model (DONE)", "done"],
  ["### Task 1: Model\n**Status:** ✅ Complete", "done"],
  ["### [x] Model", "done"],
  ["### Task 1: Mark orders complete", "open"],
  ["### Task 1: Model\nStatus: not done", "open"],
  ["### ✅ Task 1: Model\n- [x] One\n- [ ] Two", "open"],
  ["- [S] 1.1 Model", "cancelled"],
  ["- [S] T1 Model\n- [P] T2 Page", "open"],
  ["- [S] 1. Model\n- [M] 2. Page", "open"],
  ["`[S]` スキップ\n\n- [S] 1.1 Model", "cancelled"],
  ["`[B]` blocked\n\n- [B] Model\n- [ ] Page", "blocked"],
  ["`[D]` done\n\n- [D] Model\n- [ ] Page", "open"],
])("the first task of %j is %s", (text, status) => {
  expect(read(`# Plan\n\n${text}`).items[1].status).toBe(status);
});

test.each([
  ["a stray indent", "      - [ ] A\n        - [ ] B\n      - [ ] C"],
  ["a deep indent", "- [ ] A\n          - [ ] B\n- [ ] C"],
  ["tabs", "-\t[ ] A\n\t\t-\t[ ] B\n  - [ ] C"],
  ["a line that is not indented", "-   [ ] A\nFiles: a.ts\n    -   [ ] B\n-   [ ] C"],
  ["a quotation", "> - [ ] A\n>   - [ ] B\n> - [ ] C"],
  ["HTML around them", "<details>\n- [ ] A\n  - [ ] B\n- [ ] C\n\n</details>"],
])("checkboxes nest as they look, with %s", (_, text) => {
  const { plan, items } = read(`# Plan\n\n${text}\n`);
  expect(items.slice(1).map(({ title, parent }) => [title, parent])).toEqual([
    ["A", plan.key],
    ["B", items[1].key],
    ["C", plan.key],
  ]);
});

test.each([
  ["no-break spaces", (text) => text.replaceAll(" ", "\u00a0")],
  [
    "full-width characters",
    (text) => text.replace(/[\w:()[\].]/g, (c) => String.fromCharCode(c.charCodeAt(0) + 0xfee0)),
  ],
])("a plan with %s is read as any other, and its text is kept as typed", (_, retyped) => {
  const { tasks, titles } = read(
    retyped(`# Plan
## Phase 1: Store
### Task 7: Keep cents (done)
## Phase 2: Page
- [x] **Task 2.1**: Draw it
  - [S] 2.2 [US1] Fax it
- [ ] 2.3 Ship it (depends on Task 7)
## Success criteria
- [ ] It loads`),
  );
  expect(titles).toEqual(["Keep cents (done)", "Draw it", "Fax it", "Ship it (depends on Task 7)"].map(retyped));
  expect(tasks).toMatchObject({
    7: { status: "done" },
    2.1: { status: "done" },
    2.2: { status: "cancelled", parent: "2.1", labels: ["US1"] },
    2.3: { status: "open", dependsOn: ["7"] },
  });
});

test("a file with no steps is a plan if its folder says so", () => {
  const text = "# Tips\n## Key Changes\n- Add tips";
  expect(read(text, ".claude/plans/calm-otter.md").titles).toEqual(["Tips"]);
  expect(() => read(text, "plans/docs/design.md")).toThrow("found no checkboxes");
});

test("Cursor: the todos are the tasks, with their statuses, and the text stays with the plan", () => {
  const body = "# Add tips\n\n## Steps\n\n1. Model\n2. Page";
  const text = `---
name: Tips
overview: Let people tip.
todos:
  - id: model
    content: "Model: in cents"
    status: completed
  - id: fax
    content: Fax it
    status: cancelled
  - id: page
    content: Draw the page
    status: pending
  - id: ship
    content: Ship it
    status: pending
isProject: false
---

${body}
`;
  const { plan, tasks, remarks } = read(text);
  expect(plan).toMatchObject({ title: "Tips", description: `Let people tip.\n\n${body}` });
  expect(Object.values(tasks).map((task) => [task.title, task.status, waits(task)])).toEqual([
    ["Model: in cents", "done", ""],
    ["Fax it", "cancelled", ""],
    ["Draw the page", "open", ""],
    ["Ship it", "open", "page"],
  ]);
  expect(remarks).toBe("");
  expect(waits(read(text.replace("Ship it", "Ship it\n    dependencies: [model]")).tasks.ship)).toBe("model");
  expect(() => read(text.replace("Ship it", "*it"))).toThrow(/^plan.md:\d+: invalid YAML/);
  expect(read(`---\nname: Tips\ntodos: []\n---\n${body}`).titles).toEqual(["Model", "Page"]);
});

test("ids may be written in words", () => {
  const { tasks } = read(
    "- [ ] **Task 1.1**: A\n- [ ] **Task 1.2:** B\n- [ ] Subtask 1.3 - C\n- [ ] **TASK-056** D (depends on Task 1.1)\n",
  );
  expect(Object.entries(tasks).map(([key, { title }]) => `${key} ${title[0]}`)).toEqual([
    "1.1 A",
    "1.2 B",
    "1.3 C",
    "TASK-056 D",
  ]);
  expect(tasks["TASK-056"].dependsOn).toEqual(["1.1"]);
  expect(read("- [ ] Task 3 is slow").titles).toEqual(["Task 3 is slow"]);
});

const KIRO = `# Plan\n## Tasks
- [ ] 1. Page
  - [ ] 1.1 View
  - [ ]* 1.2 Test the view
  - [ ] 1.3 Form
- [ ] 2. Checkpoint
- [ ] 3. Basket
- [ ] 3.1 Model
`;

test("Kiro: an optional task waits its turn, and nothing waits for it", () => {
  const { plan, tasks } = read(KIRO);
  expect(tasks[1]).toMatchObject({ kind: "project", parent: plan.key });
  expect(tasks[3.1].parent).toBe("3");
  expect(tasks[1.2]).toMatchObject({ title: "Test the view", labels: ["optional"], parent: plan.key });
  expect([1.2, 1.3, 2].map((key) => waits(tasks[key]))).toEqual(["1.1", "1.1", "1"]);
});

test.each([
  ["json", '{"waves": [{"tasks": ["3.1"]}, {"tasks": ["1.2"]}, {"tasks": ["1.1", "1.3"]}]}'],
  ["mermaid", 'graph TD\n  A["3.1 Model"] --> T1_1 & T1_3\n  A --> T1_2'],
])("Kiro: a graph in %s gives the order, and one that names no task is reported", (language, graph) => {
  const withGraph = (code) => read(`${KIRO}## Task Dependency Graph\n${FENCE}${language}\n${code}\n${FENCE}\n`);
  const { tasks, remarks } = withGraph(graph);
  expect([3, 3.1, 1.1, 1.2, 1.3, 2].map((key) => waits(tasks[key]))).toEqual(["", "", "3.1", "3.1", "3.1", "1"]);
  expect(remarks).toBe("");
  expect(withGraph(graph.replace("3.1", "9.9")).remarks).toContain("a diagram");
});

test.each([
  ["**Validation**: `./check.pl --all`", "./check.pl --all"],
  [`Verify:\n${FENCE}sh\n# both\ncd web\nnpm test\n${FENCE}`, "cd web && npm test"],
  ["#### Verification\n- `cargo test` passes\n- `Basket` is exported\n- `cargo clippy`", "cargo test && cargo clippy"],
  ["Verify:\u00a0`npm\u00a0test`", "npm test"],
  ["Test: `tests/basket.py`", undefined],
  ["Verify: `npm run dev`", undefined],
  ["Verify: `cd ~/shop && npm test`", undefined],
  ["Run: `npm install`", undefined],
])("the validation in %j is %j", (text, command) => {
  expect(read(`# Plan\n### Task 1: A\n${text}\n`).tasks[1].check).toBe(command);
});

test("no line of a plan is lost, or given to two tasks", () => {
  // Each @ becomes a word of its own.
  const block = fc.constantFrom(
    ...[
      "# @",
      "## @",
      "#### @",
      "@\n===",
      "## Tasks",
      "## Steps",
      "## Notes",
      "## Success criteria",
      "## Dependencies",
    ],
    ...["### Task 1: @", "## Task 2.1 @", "## Phase 1: @", "### Step 2: @", "### 1. @", "### 2. @", "### [x] @"],
    ...[
      "- [ ] @",
      "- [x] 1. @\n@",
      "  - [ ]* 1.1 @",
      "- [ ] 1.2 @\n  **Files**: @",
      "- [S] T1 [P] @",
      "- [ ] Task 1: @",
      "- [ ]",
    ],
    ...[
      "- [ ] **Step 1: @**",
      "- [ ] **Step 2: @**\n@",
      "**Step 1: @**",
      "**Step 2:** @",
      "1. @",
      "2. **@**: @\n   @",
      "1. [ ] @",
    ],
    ...[
      "@",
      "  @",
      "- @",
      "    - @",
      "- - [ ] @",
      "> @",
      "> - [ ] @\n> @",
      "**@**",
      "**Acceptance criteria:**",
      "**Checkpoint**: @",
      "---",
    ],
    ...[
      "| @ |\n| - |",
      "<!-- @\n- [ ] @ -->",
      "<details>@",
      "[@]: /@",
      `${FENCE}js\n@\n## @\n${FENCE}`,
      `  ${FENCE}\n  @\n  ${FENCE}`,
    ],
  );
  const opening = fc.constantFrom(
    "",
    "---\nkey: @\n---\n",
    "<objective>@</objective>\n<task>\n<action>@</action>\n</task>\n",
  );
  const blocks = fc.array(fc.tuple(block, fc.constantFrom("\n", "\n\n")), { maxLength: 14, size: "max" });
  fc.assert(
    fc.property(opening, blocks, (start, parts) => {
      let count = 0;
      const text = `${start}${parts.flat().join("")}\n\n# @\n### Task 9: @\n`.replaceAll("@", () => `word${count++}z`);
      const { items } = read(text);
      const holders = (word) =>
        items.filter(({ title, description, labels }) => `${title} ${description} ${labels}`.includes(word));
      const misplaced = text.match(/word\d+z/g).filter((word) => {
        const { length } = holders(word);
        // An optional task repeats its parent's title, and a GSD task with no name its plan's.
        return length === 0 || (length > 1 && !/\]\*|<task>/.test(text));
      });
      expect(misplaced, text).toEqual([]);
      const all = items.map(({ title, description }) => `${title}\n${description}`).join("\n");
      for (const [, heading] of text.matchAll(/^## (Tasks|Steps|Notes|Success criteria|Dependencies)$/gm))
        expect(all, text).toContain(heading);
    }),
    { numRuns: Number(process.env.RUNS ?? 300) },
  );
});
