import { CoppiceError } from "../../model/errors.ts";
import { isFinished, type Task } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttemptAt } from "../../platform/store/attempts.ts";
import { childrenOf, dependentsOf } from "../../platform/store/queries.ts";
import { recordEvent } from "../../platform/store/state.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { heldError } from "./claim.ts";
import { changeContent, removeDependency } from "./edit.ts";
import { noticeAll, resolveId } from "./freshness.ts";
import { applyVerb, closeProjectsFrom, stateOf } from "./status-change.ts";

/**
 * Deletes the files of tasks that were made by mistake, all or none. Each is cancelled first, so that it is not
 * offered from another branch or clone that still has the file. `force` detaches the tasks that refer to them.
 */
export function removeTasks(workspace: Workspace, references: string[], { force = false } = {}): Task[] {
  const { db, folder } = workspace;
  const actor = workspace.actor();

  return db.transaction(() => {
    noticeAll({ ...workspace, warn: () => {} }, "all");
    const ids = new Set(references.map((reference) => resolveId(workspace, reference)));
    for (const id of ids) {
      if (!force) checkUnused(workspace, id, ids);
      detach(workspace, id, ids);
      if (isFinished(stateOf(db, id).status)) recordEvent(db, { task: id, actor, event: "remove" });
      else applyVerb(workspace, id, "cancel", { actor, event: "remove" });
    }
    const removed = selectTasks(db, { ids: [...ids], unreadable: true });
    for (const id of ids) folder.remove(id);
    for (const { parent } of removed) closeProjectsFrom(workspace, parent);
    return removed;
  });
}

function checkUnused({ db, actor }: Workspace, id: string, going: Set<string>): void {
  const state = stateOf(db, id);
  if (state.status === "in_progress" && state.assignee !== actor())
    throw heldError(id, state, "Use --force to remove it.");
  const staying = (ids: string[]) => ids.find((other) => !going.has(other));
  const [child, dependent] = [staying(childrenOf(db, id)), staying(dependentsOf(db, id))];
  const use =
    (child && `is the parent of ${child}`) ??
    (dependent && `is a dependency of ${dependent}`) ??
    (openAttemptAt(db, id) && "has work that has not landed");
  if (use)
    throw new CoppiceError("refused", `${id} ${use}. Cancel it instead, or use --force to remove it and its links.`);
}

function detach(workspace: Workspace, id: string, going: Set<string>): void {
  const { db } = workspace;
  for (const dependent of dependentsOf(db, id)) if (!going.has(dependent)) removeDependency(workspace, dependent, id);
  for (const child of childrenOf(db, id))
    if (!going.has(child)) changeContent(workspace, child, () => ({ parent: null }));
}
