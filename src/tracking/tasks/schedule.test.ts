import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { anyBacklog, designRules, forestBacklog } from "../../../test/support/design-rules.ts";
import { ids, openIn } from "../../../test/support/workspace.ts";
import { CoppiceError } from "../../model/errors.ts";
import { chainsWaiting } from "../../model/graph/chains.ts";
import { graphOfTasks } from "../../model/graph/graph.ts";
import { nextAvailable } from "../../model/graph/readiness.ts";
import { TRANSITIONS } from "../../model/transitions.ts";
import { allOutlines } from "../../platform/store/queries.ts";
import { emptyContent } from "../../platform/store/read-task-file.ts";
import { addTask } from "./add.ts";
import { storeTask, writeInBulk } from "./bulk.ts";
import { claimNext } from "./claim.ts";
import { addDependency, editTask } from "./edit.ts";
import { transition } from "./lifecycle.ts";
import { readyIds } from "./read.ts";
import { removeTasks } from "./remove.ts";

const id = fc.nat(8).map((n) => `t${n}`);
const verb = fc.constantFrom(...Object.keys(TRANSITIONS).filter((name) => name !== "claim"));
const step = fc.oneof(
  { weight: 4, arbitrary: fc.constant(["work"]) },
  { weight: 6, arbitrary: fc.tuple(fc.constant("transition"), id, verb) },
  fc.tuple(fc.constantFrom("add", "addUnder", "depend", "move", "draft", "remove", "delete", "break"), id, id),
);

const STEPS = {
  work: ({ workspace }) => transition(workspace, claimNext(workspace).id, "done"),
  transition: ({ workspace }, id, verb) => transition(workspace, id, verb, { force: true }),
  add: ({ workspace }) => addTask(workspace, { title: "New", priority: 0 }),
  addUnder: ({ workspace }, parent) => addTask(workspace, { title: "New", parent }),
  depend: ({ workspace }, id, other) => addDependency(workspace, id, other),
  move: ({ workspace }, id, parent) => editTask(workspace, id, { parent }),
  draft: ({ workspace }, id) => editTask(workspace, id, { kind: "draft" }),
  remove: ({ workspace }, id) => removeTasks(workspace, [id], { force: true }),
  delete: ({ repo, file }, id) => rmSync(repo.path(file(id)), { force: true }),
  break: ({ repo, file }, id) => repo.write(file(id), "---\ntitle: [\n---\n"),
};

test("what the store says is ready is what the engine says, after any changes", async () => {
  const project = await openIn();
  const { workspace, repo } = project;
  workspace.db.exec("PRAGMA synchronous = OFF");
  const reset = (tasks) => {
    rmSync(repo.path(".coppice/tasks"), { recursive: true, force: true });
    for (const table of ["files", "texts", "search", "dependents", "states", "events"])
      workspace.db.exec(`DELETE FROM ${table}`);
    writeInBulk(workspace, {}, () => {
      for (const { id, status, createdAt, ...rest } of tasks) {
        const state = { status, assignee: null, leaseUntil: null, resolution: null, updatedAt: 0 };
        storeTask(workspace, { id, state, content: { ...emptyContent(id, Date.parse(createdAt)), ...rest } });
      }
    });
  };
  const expectAgreement = () => {
    const ready = readyIds(workspace);
    const graph = graphOfTasks(allOutlines(workspace.db));
    const expected = ids(nextAvailable(graph));
    // A chain through a cycle has no length, so the order is then anyone's.
    if (chainsWaiting(graph).cycles.length > 0) expect(ready.toSorted()).toEqual(expected.toSorted());
    else expect(ready).toEqual(expected);
    return ready;
  };

  const batches = fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 4, maxLength: 8 });
  const property = fc.property(fc.oneof(forestBacklog, anyBacklog), batches, (tasks, batches) => {
    reset(tasks);
    expect(expectAgreement().toSorted()).toEqual(ids(tasks.filter(designRules(tasks).isReady)));
    for (const batch of batches) {
      for (const [name, ...args] of batch) {
        try {
          STEPS[name](project, ...args);
        } catch (error) {
          if (!(error instanceof CoppiceError)) throw error;
        }
      }
      expectAgreement();
    }
  });
  fc.assert(property, { numRuns: 80 });
});

test("claiming, finishing and adding tasks leaves the rest of the schedule as it was", async () => {
  const { workspace, add } = await openIn();
  const parent = add("Project", { kind: "project" });
  const first = add("First", { parent });
  const second = add("Second", { dependsOn: [parent] });
  const apart = add("Apart", { priority: 4 });
  readyIds(workspace);
  workspace.db.run("UPDATE schedule SET chain = 77 WHERE id = ?", apart);

  expect(claimNext(workspace).id).toBe(first);
  transition(workspace, first, "done");
  const added = add("Added", { priority: 3 });
  expect(readyIds(workspace)).toEqual([second, added, apart]);
  expect(workspace.db.value("SELECT chain FROM schedule WHERE id = ?", apart)).toBe(77);
});
