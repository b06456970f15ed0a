import { createHash } from "node:crypto";
import { CoppiceError } from "../../model/errors.ts";
import type { Task } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { lastText } from "../../platform/store/file-index.ts";
import { editTask, type TaskEdit } from "./edit.ts";
import { findTask } from "./freshness.ts";

/** Names what a task's file says. A note or a change of status leaves it alone. */
export function revisionOf({ db }: Workspace, id: string): string {
  return createHash("sha256").update(lastText(db, id)).digest("base64url");
}

/** Edits the task, provided that its file still says what the editor was shown. */
export function editRevision(workspace: Workspace, reference: string, revision: string, edit: TaskEdit): Task {
  return workspace.db.transaction(() => {
    const id = findTask(workspace, reference);
    if (revisionOf(workspace, id) === revision) return editTask(workspace, id, edit);
    throw new CoppiceError("stale", `${id} has changed since you opened it, so your edit was not saved.`);
  });
}
