import { expect, test } from "vitest";

import { importer, remarksOf, waits } from "./support/import.ts";
import { SAMPLES } from "./support/import-samples.ts";

async function plan(text, options?) {
  const { load, tasks } = await importer();
  const report = load({ "plan.md": text }, options);
  return { report, tasks: tasks() };
}

const titles = (tasks) => Object.values(tasks).flatMap(({ source, title }) => (source.id ? [title] : []));

test("the file and its sections are projects, and checkboxes are tasks", async () => {
  const { report, tasks } = await plan(SAMPLES.checklist["plan.md"]);
  expect(report).toMatchObject({ root: tasks.plan.id, tasks: 7, groups: 3, remarks: [] });
  expect(tasks.plan).toMatchObject({ title: "Café menu", kind: "project", parent: null });
  expect(tasks[1]).toMatchObject({ title: "1. Setup", kind: "project", parent: "plan", source: { group: "1" } });
  expect(tasks[1.1]).toMatchObject({ title: "Add the schema", status: "done", parent: "1" });
  expect(tasks[1.2].description).toBe("- Use the 2026 prices");
  expect(tasks["1.3.1"].parent).toBe("1.3");
  expect(waits(tasks)).toEqual({ 1.2: "1.1", 1.3: "1.2", "1.3.2": "1.3.1", 2: "1.1", 2.2: "1.2" });
});

test("--parallel keeps only the stated order", async () => {
  const { tasks } = await plan(SAMPLES.checklist["plan.md"], { parallel: true });
  expect(waits(tasks)).toEqual({ 2: "1.1", 2.2: "1.2" });
});

test("neighbours marked [P] run together, and a ticked box does not free what follows it", async () => {
  const { tasks } = await plan("- [ ] T1 A\n- [ ] T2 [P] [US1] B\n- [ ] [P] T3 C\n- [x] T4 D\n- [ ] T5 E\n");
  expect(waits(tasks)).toEqual({ T2: "T1", T3: "T1", T4: "T2 T3", T5: "T2 T3 T4" });
  expect(tasks.T2).toMatchObject({ title: "B", labels: ["US1"] });
});

test.each([
  ["- [ ] 1.5x playback\n", ["1.5x playback"]],
  ["- [ ] 3.12 support\n- [ ] Tidy\n", ["3.12 support", "Tidy"]],
  [
    "- [ ] 10.5 GB of logs\n- [ ] 127.0.0.1 by default\n- [ ] A\n- [ ] B\n",
    ["10.5 GB of logs", "127.0.0.1 by default", "A", "B"],
  ],
  ["- [ ] 1.1 Alone\n", ["Alone"]],
  ["- [ ] 2.3 [P] Tagged\n- [ ] 2.4: Set off\n- [ ] A\n- [ ] B\n", ["Tagged", "Set off", "A", "B"]],
  ["## 2. Query\n- [ ] 2.4 Rank\n- [ ] A\n", ["Rank", "A"]],
])("a number leaves the title only where it numbers the list: %j", async (text, expected) => {
  expect(titles((await plan(text)).tasks).sort()).toEqual(expected.toSorted());
});

test("headings that wrap the whole plan are shed, so its sections are directly under the root", async () => {
  const { tasks } = await plan(
    "# Menu\n\n## Goal\n\nEat.\n\n## Tasks\n\n### Phase 1\n- [ ] A\n\n### Phase 2\n- [x] B\n",
  );
  expect(tasks.plan.description).toBe("## Goal\n\nEat.\n\n## Tasks");
  expect(tasks[2]).toMatchObject({ parent: "plan", status: "done", dependsOn: ["1"] });
});

test("checkboxes are found as people type them, and not in code or comments", async () => {
  const { report, tasks } = await plan(`---
owner: me
---
# Plan

    - [ ] Indented by mistake

* [X] A star, and a line
  that wraps
  **Files**: a.ts
-[ ] No space
- [] Empty box
- [~] Half done
- [P] is a legend
- [x](https://example.com) is a link

1. [ ] **T001**: Numbered

<details>
- [ ] Folded away

</details>

<!--
- [ ] Commented out
-->

~~~
- [ ] In code
~~~
`);
  expect(titles(tasks)).toEqual([
    "Indented by mistake",
    "A star, and a line that wraps",
    "No space",
    "Empty box",
    "Half done",
    "Numbered",
    "Folded away",
  ]);
  expect(remarksOf(report)).toBe("The mark [~] was read as open: plan.md:13");
});

test("an item too long for a title is kept whole in its description", async () => {
  const text = "word ".repeat(150).trim();
  const { tasks } = await plan(`- [ ] 1.1 ${text}\n`);
  expect(tasks[1.1]).toMatchObject({ title: `${text.slice(0, 120)}…`, description: text });
});

const PHASES = `# Plan
## Phase 1: Setup
- [ ] T001 A
- [ ] T002 B
## Phase 2: User Story 1 - Read
- [ ] T003 C
## Phase 3: User Story 2 - Write
- [ ] T004 D
- [ ] T005 E
## Dependencies
`;

test.each([
  ["T004 depends on T001, T002 and T003", { T004: "T001 T002 T003" }],
  ["T005 requires T001-T003", { T005: "T001 T002 T003" }],
  ["T005 requires T001 - T002", { T005: "T001 T002" }],
  ["**T001** blocks T3 & T004.", { T003: "T001", T004: "T001" }],
  ["Tests (T001–T002) before the code (T004)", { T004: "T001 T002" }],
  ["T001 → T003, T004 → T005", { T003: "T001", T004: "T001", T005: "T003 T004" }],
  ["Tasks 1.x must complete before T003 and T005 (needed)", { T003: "1", T005: "1" }],
  ["Phase 3 depends on all previous phases", { 3: "1 2" }],
  ["Phase 3 depends on the previous phase", { 3: "2" }],
  ["Phase 3 can start once Phases 1 through 2 are complete", { 3: "1 2" }],
  ["**Setup (Phase 1)**: No dependencies - BLOCKS all user stories", { 2: "1", 3: "1" }],
  ["**User Story 2 (P2)**: Depends on Setup + US1 (needs it)", { 3: "1 2" }],
  ["Once Setup completes, all user stories can start in parallel (if staffed)", { 2: "1", 3: "1" }],
  ["Phases 2, 3 can run in parallel after Phase 1", { 2: "1", 3: "1" }],
])("the rule %s", async (rule, expected) => {
  const { report, tasks } = await plan(`${PHASES}- ${rule}\n`, { parallel: true });
  expect(waits(tasks)).toEqual(expected);
  expect(report.remarks).toEqual([]);
});

test.each([
  "T004 does not depend on T001",
  "T004 depends on T001 or T002",
  "T004 depends on T099",
  "T005 → T001",
  "Models before services",
  "Do the hard part last",
])("the rule %s is printed, not guessed", async (rule) => {
  const { report, tasks } = await plan(`${PHASES}- ${rule}\n`, { parallel: true });
  expect(waits(tasks)).toEqual({});
  expect(remarksOf(report)).toContain(`plan.md:11: ${rule}`);
});

test("implied order gives way to a stated rule, and to a statement that sections overlap", async () => {
  const forward = await plan(`${PHASES}- Phase 2 depends on Phase 3\n`);
  expect(waits(forward.tasks)).toMatchObject({ 2: "3", 3: "1" });
  expect(forward.report.dropped).toEqual([]);
  const overlapping = await plan(`${PHASES}- Phase 3 can run in parallel with Phase 2\n`);
  expect(waits(overlapping.tasks)).toMatchObject({ 2: "1", 3: "1" });
  const free = await plan(`${PHASES}- Phase 3 can run in parallel with Phases 1 and 2\n`);
  expect(waits(free.tasks)).toEqual({ 2: "1", T002: "T001", T005: "T004" });
});

test("a checkbox or a section may state its own rule, and other prose is left alone", async () => {
  const { report, tasks } = await plan(
    `## 1. One
- [ ] 1.1 Upgrade, after lunch (requires Node 20)
- [ ] 1.2 Retry, after 2 failures
- [ ] 1.3 Wire up
  - Depends on: 1.1, 1.2
## 2. Two
**Depends on**: Section 1
- [ ] 2.1 Ship (blocked by 1.3)
`,
    { parallel: true },
  );
  expect(waits(tasks)).toEqual({ 1.3: "1.1 1.2", 2: "1", 2.1: "1.3" });
  expect(report).toMatchObject({ remarks: [], dropped: [] });
});

test("a plan of many sections runs in order without a link between every pair", async () => {
  const sections = Array.from(
    { length: 100 },
    (_, n) => `## ${n + 1}. Part\n- [${n % 3 === 2 ? "x" : " "}] ${n + 1}.1 Do\n`,
  );
  const { ready, load, tasks } = await importer();
  load({ "plan.md": sections.join("") });
  expect(Math.max(...Object.values(tasks()).map(({ dependsOn }) => dependsOn.length))).toBeLessThan(25);
  expect(ready()).toEqual(["1.1"]);
});

test.each([
  ["openspec", "openspec/changes", [".", "openspec", "openspec/changes"]],
  ["speckit", "specs", [".", "specs"]],
])("the only %s plan is found from the folders above it, and several are named", async (format, holder, paths) => {
  const { load } = await importer();
  const text = format === "speckit" ? "- [ ] T001 Index\n" : "- [ ] 1.1 Index\n";
  const files = { [`${holder}/search/tasks.md`]: text, [`${holder}/archive/old/tasks.md`]: text };
  expect(paths.map((path) => load(files, { path }))).toMatchObject(
    paths.map((_, index) => ({ format, tasks: 1, added: index === 0 ? 1 : 0 })),
  );
  expect(() => load({ [`${holder}/login/tasks.md`]: text }, { path: "." })).toThrow(
    `${holder}/login/tasks.md, ${holder}/search/tasks.md. Import one at a time.`,
  );
});
