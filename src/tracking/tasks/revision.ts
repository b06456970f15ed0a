import { createHash } from "node:crypto";
import { CoppiceError } from "../../model/errors.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { lastText } from "../../platform/store/file-index.ts";
import { findTask } from "./freshness.ts";

/** Names what a task's file says. A note or a change of status leaves it alone. */
export function revisionOf({ db }: Workspace, id: string): string {
  return createHash("sha256").update(lastText(db, id)).digest("base64url");
}

/** Refuses unless the task's file still says what an editor was shown. */
export function requireRevision(workspace: Workspace, reference: string, revision: string): void {
  const id = findTask(workspace, reference);
  if (revisionOf(workspace, id) !== revision)
    throw new CoppiceError("stale", `${id} has changed since you opened it, so your edit was not saved.`);
}
