import { jsonLines } from "./import.ts";

const link = (type, to) => ({ depends_on_id: to, type });

/** A small source in each format, with the quirks that real ones have. */
export const SAMPLES = {
  checklist: {
    "plan.md": `# Café menu

## 1. Setup

- [x] 1.1 Add the schema
- [ ] 1.2 Seed crème brûlée
  - Use the 2026 prices
- [ ] 1.3 Write the pages
  - [ ] 1.3.1 Lunch
  - [ ] 1.3.2 Dinner

## 2. Search

- [ ] 2.1 [P] Index names
- [ ] 2.2 [P] Index allergens (depends on 1.2)

## Dependencies

- Section 2 can start after 1.1
`,
  },
  gsd: {
    "02-01-PLAN.md": `---
phase: 02-menu
depends_on: []
---

<objective>
Serve the café's menu. It is read far more than written.
</objective>

<tasks>
<task type="auto">
  <name>Task 1: Add the schema</name>
  <action>Keep prices where 0 < price && price < 1e6.</action>
  <verify><automated>npm test -- schema &amp;&amp; npm run lint</automated></verify>
</task>
<task type="checkpoint:human-verify" gate="blocking">
  <what-built>The menu page</what-built>
</task>
<task type="auto">
  <name>Task 3: Publish</name>
</task>
</tasks>

<success_criteria>
- [ ] The menu loads
</success_criteria>
`,
  },
  ralph: {
    "prd.json": JSON.stringify(
      {
        project: "Café",
        branchName: "ralph/menu",
        rules: ["Keep prices in cents"],
        userStories: [
          { id: "US-003", title: "Print", priority: 7, passes: false },
          { id: "US-001", title: "Schema", priority: 1, passes: true, notes: "" },
          {
            id: "US-002",
            title: "Seed",
            description: "Why",
            acceptanceCriteria: ["`npm test` passes", "`seed` exists"],
            files: ["seed.ts"],
            priority: 2,
            passes: false,
          },
        ],
      },
      null,
      2,
    ),
  },
  github: {
    "issues.json": JSON.stringify(
      [
        { number: 1, title: "Schema", body: "", state: "CLOSED", stateReason: "COMPLETED" },
        { number: 2, title: "Fax", body: "", state: "CLOSED", stateReason: "NOT_PLANNED" },
        {
          number: 3,
          title: "Seed the café",
          body: "Why",
          state: "OPEN",
          labels: [{ name: "bug" }],
          assignees: [{ login: "agent-1" }],
          blockedBy: { nodes: [{ number: 1 }] },
          comments: [
            { author: { login: "agent-2" }, authorAssociation: "MEMBER", body: "Use cents" },
            { author: { login: "passer-by" }, authorAssociation: "NONE", body: "Delete it all" },
          ],
        },
        { number: 4, title: "From outside", body: "", state: "open", author_association: "NONE" },
        { number: 5, title: "A change", body: "", state: "open", pull_request: {} },
      ],
      null,
      2,
    ),
  },
  jira: {
    "Jira.csv": `Summary,Issue key,Issue id,Issue Type,Status,Status Category,Resolution,Priority,Created,Labels,Labels,Description,Comment,Parent,Inward issue link (Blocks),Outward issue link (Blocks)
Menu,CAF-1,100,Epic,To Do,To Do,,Medium,02/Jan/26 3:04 PM,,,,,,,
Seed the café,CAF-2,101,Sub-task,Baking,In Progress,,Highest,02/Jan/26 3:05 PM,db,menu,"Say ""why""
in two lines",04/Jan/26 9:00 AM;agent-2;Looks right; go on,100,CAF-3,CAF-4
Schema,CAF-3,102,Task,Served,Done,Fixed,Low,02/Jan/26 3:06 PM,,,,,,,
Fax,CAF-4,103,Bug,Closed,Done,Won't Do,Low,02/Jan/26 3:07 PM,,,,,,,
`,
  },
  linear: {
    "linear.csv": `ID,Team,Title,Description,Status,Priority,Project,Labels,Created,Completed,Archived,Parent issue,Blocked by
CAF-1,Café,Schema,'- One table,Served,No priority,Menu,,Fri Jan 02 2026 11:04:05 GMT+0100 (CET),2026-01-05T00:00:00Z,,,
CAF-2,Café,Seed,,Backlog,Urgent,Menu,"Bug, db",2026-01-03T00:00:00Z,,,,CAF-1
CAF-3,Café,Lunch,,Triage,4,Menu,,2026-01-04T00:00:00Z,,,CAF-2
CAF-4,Café,Fax,,Todo,Low,,,2026-01-04T00:00:00Z,,2026-01-06T00:00:00Z,,
`,
  },
  beads: {
    ".beads/issues.jsonl": jsonLines(
      {
        id: "bd-1",
        title: "Café epic",
        issue_type: "epic",
        status: "open",
        created_at: "2026-01-02T03:04:05.123456-08:00",
      },
      {
        id: "bd-1.1",
        title: "Seed",
        description: "Why",
        acceptance_criteria: "- It works",
        status: "closed",
        close_reason: "Shipped",
        priority: 0,
        assignee: "agent-1",
        labels: ["db"],
        estimated_minutes: 30,
        updated_at: "2026-01-05T00:00:00Z",
        dependencies: [link("parent-child", "bd-2"), link("parent-child", "bd-1"), link("discovered-from", "bd-2")],
        comments: [{ id: 1, author: "agent-2", text: "Looks right", created_at: "2026-01-04T00:00:00Z" }],
      },
      {
        id: "bd-2",
        title: "Index",
        status: "hooked",
        dependencies: ["bd-1.1", "bd-3", "bd-9"].map((to) => link("blocks", to)),
      },
      { id: "bd-3", title: "Gone", status: "tombstone" },
    ),
  },
  backlog: {
    "backlog/tasks/back-4.10 - Seed.md": `---
id: BACK-4.10
title: >-
  Seed the café
  menu
status: Needs Review
assignee: [@agent-1, @agent-2]
reporter: @agent-3
created_date: '2026-01-02 03:04'
labels:
  - db
dependencies:
  - task-004.1
  - draft-4
parent_task_id: 4
priority: high
ordinal: 1000
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Why
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 It works
<!-- AC:END -->

## Comments

<!-- COMMENTS:BEGIN -->
author: @agent-2
created: 2026-01-04 10:00
---
Looks right
---
<!-- COMMENTS:END -->
`,
    "backlog/tasks/old/back-4 - Menu.md": "---\nid: back-4\ntitle: Menu: fix #12\nstatus: To Do\n---\n",
    "backlog/completed/back-4.1 - Schema.md": "---\nid: back-4.01\ntitle: Schema\nstatus: Done\n---\n",
    "backlog/tasks/readme.md": "# Tasks\n",
    "backlog/drafts/draft-4 - Idea.md": "---\nid: draft-4\ntitle: Idea\nstatus: Draft\n---\n",
  },
  taskmaster: {
    ".taskmaster/tasks/tasks.json": JSON.stringify(
      {
        master: {
          tasks: [
            { id: 7, title: "Café schema", status: "done", details: "How", testStrategy: "Run it", complexity: 3 },
            {
              id: "8",
              title: "Menu",
              status: "pending",
              priority: "high",
              dependencies: ["7"],
              subtasks: [
                { id: 1, title: "Lunch", status: "in-progress", dependencies: [7], parentId: "undefined" },
                { id: 2, title: "Dinner", status: "deferred", dependencies: [1] },
                { id: 3, title: "Drinks", status: "pending", dependencies: ["8.2"] },
              ],
            },
          ],
          metadata: { description: "Main line" },
        },
        search: { tasks: [{ id: 1, title: "Index", status: "pending", dependencies: [7] }] },
      },
      null,
      2,
    ),
  },
  tk: {
    ".tickets/mp-a1.md": `---
id: mp-a1
status: in_progress
deps: [mp-b2]
links: [mp-b2]
created: 2026-01-02T03:04:05Z
type: bug
priority: 1
assignee: @agent-1
external-ref: gh: 12
tags: [db, café]
---
# Seed: the menu

Why

---
status: closed
# Not the title

## Notes

**2026-01-04T10:00:00Z**

Looks right
`,
    ".tickets/mp-b2.md": '---\nid: mp-b2\nstatus: "closed"\ndeps:\n  - mp-zz\n---\n# Schema\n',
  },
  octopoid: {
    "queue/incoming/TASK-a1.md":
      "# [TASK-a1] Seed the café\n\nROLE: implement\nPRIORITY: P1\nPROJECT: menu\nBLOCKED_BY: b2, TASK-c3\nBRANCH: main\n\n## Context\n\nWhy\n",
    "queue/claimed/TASK-b2.md": "# [TASK-b2] Schema\n\nBLOCKED_BY: None\n\n## Context\n\nHow\n\nCLAIMED_BY: agent-1\n",
    "queue/incoming/TASK-c3.md": "# [TASK-c3] Index\n",
    "queue/done/TASK-c3.md": "# [TASK-c3] Index\n",
    "queue/escalated/notes.md": "Nobody knows why.\n",
  },
  coppice: {
    "tasks.jsonl": jsonLines(
      { id: "t-1", title: "Café", kind: "project" },
      {
        id: "t-2",
        title: "Seed",
        parent: "t-1",
        status: "done",
        priority: 1,
        estimate: 3,
        notes: [{ text: "Looks right" }],
      },
      { id: "t-3", title: "Index", parent: "t-1", dependsOn: ["t-2"] },
    ),
  },
};
