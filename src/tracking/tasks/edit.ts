import { isDeepStrictEqual } from "node:util";
import { CoppiceError } from "../../model/errors.ts";
import { describeDeadlock, findCycleThrough } from "../../model/graph/cycles.ts";
import { checkSize, LIMITS } from "../../model/limits.ts";
import type { TaskEdit } from "../../model/requests.ts";
import { isFinished, type Task, type TaskContent } from "../../model/task.ts";
import { foldCase } from "../../model/text.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { indexedContent, lastText } from "../../platform/store/file-index.ts";
import { matchingIds } from "../../platform/store/lookup.ts";
import { childrenOf } from "../../platform/store/queries.ts";
import { readTaskFile } from "../../platform/store/read-task-file.ts";
import { recordEvent } from "../../platform/store/state.ts";
import { type ContentChange, editTaskFile, tidyContent } from "../../platform/store/write-task-file.ts";
import { checkedContent } from "./add.ts";
import { findTask, resolveId, storedLinks } from "./freshness.ts";
import { checkLinks } from "./link-rules.ts";
import { withOwnCheck } from "./own-check.ts";
import { taskOf } from "./read.ts";
import { closeProjectsFrom, reopenProjectsFrom, stateOf } from "./status-change.ts";

/**
 * Changes a task's content under the write lock. `change` is given what the file says at that moment,
 * so two edits at once both count. The rest of the file stays as it was.
 */
export function changeContent(
  workspace: Workspace,
  reference: string,
  change: (now: TaskContent, id: string) => ContentChange,
): Task {
  const { db, folder } = workspace;
  const actor = workspace.actor();
  return db.transaction(() => {
    const id = findTask(workspace, reference);
    const before = indexedContent(db, id);
    if (!before) throw new Error(`${id} is not indexed`);
    const after = tidyContent({ ...before, ...change(before, id) });
    const changed = Object.entries(after).filter(
      ([key, value]) => !isDeepStrictEqual(value, before[key as keyof TaskContent]),
    );
    if (changed.length === 0) return taskOf(workspace, id);
    checkLinks(workspace, id, before, after);

    // The index has whole ids where the file may have short ones, and those stay unless they are what changed.
    const [path, text] = [folder.pathOf(id), lastText(db, id)];
    const written = readTaskFile(text, path, before.createdAt);
    folder.write(id, editTaskFile(text, path, written, { ...written, ...Object.fromEntries(changed) }), after);
    recordEvent(db, { task: id, actor, event: "edit", message: changed.map(([key]) => key).join(", ") });
    if (after.parent !== before.parent) {
      if (isFinished(stateOf(db, id).status)) closeProjectsFrom(workspace, after.parent);
      else reopenProjectsFrom(workspace, after.parent);
      closeProjectsFrom(workspace, before.parent);
    }
    return taskOf(workspace, id);
  });
}

export function editTask(workspace: Workspace, reference: string, edit: TaskEdit): Task {
  const { addLabels = [], removeLabels = [], verify, changesTests, ...given } = edit;
  const unwanted = removeLabels.map(foldCase);
  return changeContent(workspace, reference, (now) => ({
    ...checkedContent(workspace, given),
    fields: withOwnCheck(now.fields, { verify, changesTests }),
    labels: [...(given.labels ?? now.labels), ...addLabels].filter((label) => !unwanted.includes(foldCase(label))),
  }));
}

/** Lets `edit` change the file in place, even one that is broken, and then says what is wrong with the result. */
export function editByHand(workspace: Workspace, reference: string, edit: (path: string) => void): Task {
  const { db, folder } = workspace;
  const id = resolveId(workspace, reference);
  folder.noticeEditsTo([id]);
  const before = lastText(db, id);
  edit(folder.pathOf(id));
  findTask(workspace, id);
  if (lastText(db, id) !== before)
    db.transaction(() => recordEvent(db, { task: id, actor: workspace.actor(), event: "edit" }));
  const cycle = findCycleThrough(storedLinks(workspace), id);
  if (cycle) workspace.warn(describeDeadlock(cycle));
  return taskOf(workspace, id);
}

export function addDependency(workspace: Workspace, reference: string, ...blockers: string[]): Task {
  return changeContent(workspace, reference, ({ dependsOn }) => ({
    dependsOn: [...dependsOn, ...blockers.map((blocker) => findTask(workspace, blocker))],
  }));
}

/** The blocker need not exist: removing such a link is how a task that waits for it is freed. */
export function removeDependency(workspace: Workspace, reference: string, ...blockers: string[]): Task {
  return changeContent(workspace, reference, ({ dependsOn }, id) => {
    const unwanted = blockers.map((blocker) => {
      const meant = dependsOn.includes(blocker.trim()) ? [blocker.trim()] : matchingIds(workspace.db, blocker);
      const [only, another] = meant.filter((match) => dependsOn.includes(match));
      if (only !== undefined && another === undefined) return only;
      throw new CoppiceError(
        "not_found",
        `"${blocker}" is not one of the dependencies of ${id}: ${dependsOn.join(", ") || "it has none"}.`,
      );
    });
    return { dependsOn: dependsOn.filter((blocker) => !unwanted.includes(blocker)) };
  });
}

/** Makes a draft real: a project if it has children, otherwise a task. */
export function promoteDraft(workspace: Workspace, reference: string, message?: string): Task {
  const { db } = workspace;
  return db.transaction(() => {
    const { id } = changeContent(workspace, reference, ({ kind }, draft) => {
      if (kind !== "draft")
        throw new CoppiceError("invalid_transition", `${draft} is a ${kind}, and only a draft can be promoted.`);
      return { kind: childrenOf(db, draft).length > 0 ? "project" : "task" };
    });
    recordEvent(db, { task: id, actor: workspace.actor(), event: "promote", message });
    return taskOf(workspace, id);
  });
}

export function addNote(workspace: Workspace, reference: string, text: string): Task {
  if (text.trim() === "") throw new CoppiceError("invalid_input", "A note needs some text.");
  checkSize("The note", Buffer.byteLength(text), LIMITS.taskFileBytes);
  const [id, actor] = [findTask(workspace, reference), workspace.actor()];
  workspace.db.transaction(() => recordEvent(workspace.db, { task: id, actor, event: "note", message: text }));
  return taskOf(workspace, id);
}
