import { NATIVE } from "../model/attempt.ts";
import { CoppiceError } from "../model/errors.ts";
import type { Tracker } from "../model/tracker.ts";
import { findTask } from "../tasks/freshness.ts";
import type { Workspace } from "../tasks/workspace.ts";
import { NativeTracker } from "./native.ts";

export interface OpenTracker {
  tracker: Tracker;
  /** Opens this tracker again when given as `from`. Task ids are unique across all trackers. */
  source: string;
  root: string | null;
}

/** The tracker that `--from` names, or Coppice's own store, with the root of the tree to work on. */
export async function openTracker(workspace: Workspace, from = NATIVE, root?: string): Promise<OpenTracker> {
  if (from !== NATIVE) throw new CoppiceError("usage", `"${from}" is not a source of tasks.`);
  return {
    tracker: new NativeTracker(workspace),
    source: NATIVE,
    root: root === undefined ? null : findTask(workspace, root),
  };
}
