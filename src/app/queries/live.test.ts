import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { anyBacklog, designRules } from "../../../test/support/design-rules.ts";
import { ids, openIn } from "../../../test/support/workspace.ts";
import { criticalPath } from "../../model/graph/chains.ts";
import { buildGraph } from "../../model/graph/graph.ts";
import { emptyContent } from "../../platform/store/read-task-file.ts";
import { storeTask, writeInBulk } from "../../tracking/tasks/bulk.ts";
import { addNote } from "../../tracking/tasks/edit.ts";
import { noticeAll } from "../../tracking/tasks/freshness.ts";
import { readyIds } from "../../tracking/tasks/read.ts";
import { readPlan, saveEdit } from "../operations/board.ts";
import { perform } from "../operations/operation.ts";
import { tree } from "../operations/overviews.ts";
import { columnsOf, findCards } from "./cards.ts";
import { wholeGraph } from "./plan.ts";
import { sessionTrees } from "./sessions.ts";
import { taskViewOf } from "./task-view.ts";

const asPerson = (workspace, operation, input) => perform({ workspace, caller: { role: "person" } }, operation, input);
const planOf = (workspace, options) => asPerson(workspace, readPlan, options);
const shownIn = ({ nodes }) => nodes.flatMap(({ card, inside }) => [card.id, ...(inside ? shownIn(inside) : [])]);

test("whatever the links, a task is in one column and once in the plan, one that waits has a reason, and there is one critical path", async () => {
  const { workspace, repo } = await openIn();
  workspace.db.exec("PRAGMA synchronous = OFF");
  const property = fc.asyncProperty(anyBacklog, async (tasks) => {
    rmSync(repo.path(".coppice/tasks"), { recursive: true, force: true });
    for (const table of ["files", "texts", "search", "dependents", "states"]) workspace.db.exec(`DELETE FROM ${table}`);
    writeInBulk(workspace, {}, () => {
      for (const { id, status, createdAt, ...rest } of tasks) {
        const state = { status, assignee: null, leaseUntil: null, resolution: null, updatedAt: 0 };
        storeTask(workspace, { id, state, content: { ...emptyContent(id, Date.parse(createdAt)), ...rest } });
      }
    });

    const columns = Object.fromEntries(
      columnsOf(workspace, {}, () => 99).map(({ standing, cards }) => [standing, ids(cards)]),
    );
    expect(Object.values(columns).flat().sort()).toEqual(ids(tasks));
    expect(columns.ready.toSorted()).toEqual(ids(tasks.filter(designRules(tasks).isReady)));
    expect(columns.ready).toEqual(readyIds(workspace));
    expect(shownIn(await planOf(workspace, { all: true, limit: 99 })).sort()).toEqual(ids(tasks));
    const drawn = buildGraph(await asPerson(workspace, tree, {}));
    expect(ids(criticalPath(wholeGraph(workspace)))).toEqual(ids(criticalPath(drawn)));
    for (const id of columns.waiting) expect(taskViewOf(workspace, id).why.holds).not.toEqual([]);
  });
  await fc.assert(property, { numRuns: 60 });
});

test("a column counts the cards that it leaves out, and search takes an id or words", async () => {
  const { workspace, add } = await openIn();
  const [first, second] = [add("Café menu"), add("Wine list")];
  const ready = columnsOf(workspace, {}, () => 1).find(({ standing }) => standing === "ready");
  expect(ready).toMatchObject({ total: 2, cards: [{ id: first }] });
  expect(ids(findCards(workspace, "cafe", 9))).toEqual([first]);
  expect(ids(findCards(workspace, ` ${second} `, 9))).toEqual([second]);
});

test("a link between tasks in two projects shows as one between the projects", async () => {
  const { workspace, add } = await openIn();
  const [from, to] = [add("Store", { kind: "project" }), add("Pages", { kind: "project" })];
  add("List", { parent: to, dependsOn: [add("Schema", { parent: from })] });
  const { links, criticalLength } = await planOf(workspace, { shut: [from, to], limit: 9 });
  expect({ links, criticalLength }).toEqual({
    links: [{ from, to, direct: false, critical: true }],
    criticalLength: 2,
  });
});

test("an edit is merged with a hand edit that nothing has noticed yet, and a choice holds only for the clash that was shown", async () => {
  const { workspace, repo, add, file } = await openIn();
  const id = add("First");
  const base = { title: "First", description: "", kind: "task", priority: 2, labels: [], parent: null, dependsOn: [] };
  const save = (choice?) =>
    asPerson(workspace, saveEdit, { id, base, edited: { ...base, title: "Mine", labels: ["a, b"] }, choice });
  addNote(workspace, id, "A note");
  repo.write(file(id), "---\r\ntitle: By hand\r\nlabels: [c]\r\n---\r\n");
  const { revision, clashes } = save();
  expect(clashes).toEqual([{ field: "title", mine: "Mine", theirs: "By hand" }]);

  const again = "---\r\ntitle: By hand again\r\nlabels: [c]\r\n---\r\n";
  repo.write(file(id), again);
  const second = save({ revision, winner: "mine" });
  expect([second.clashes[0].theirs, repo.read(file(id))]).toEqual(["By hand again", again]);
  expect(save({ revision: second.revision, winner: "theirs" }).clashes).toEqual([]);
  expect(taskViewOf(workspace, id).task).toMatchObject({ title: "By hand again", labels: ["c", "a, b"] });
});

test("sessions follow their parents, whatever the order in which they began", async () => {
  const { workspace } = await openIn();
  const sessions = ["a:me", "b:me", "x:other", "c:a", "d:b", "e:a", "f:c"].map((each) => {
    const [id, parent] = each.split(":");
    return { id, parent };
  });
  const outline = ({ branches }) => branches.map(({ session, level }) => session.id + level).join(" ");
  expect(sessionTrees(workspace, sessions).map(outline)).toEqual(["x0", "a0 c1 f2 e1 b0 d1"]);
});

test("the plan shows the children of a task whose file is broken", async () => {
  const { workspace, repo } = await openIn();
  repo.write(".coppice/tasks/parent.md", "---\ntitle: [\n---\n");
  repo.write(".coppice/tasks/child.md", "---\ntitle: Child\nparent: parent\n---\n");
  noticeAll(workspace);
  expect(shownIn(await planOf(workspace, { limit: 9 }))).toEqual(["child"]);
});
