import { NATIVE } from "../../model/attempt.ts";
import type { Tracker } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { findTask } from "../tasks/freshness.ts";
import { NativeTracker } from "./native.ts";
import { forPullRequest, idIn, parseSource } from "./source.ts";

export interface OpenTracker {
  tracker: Tracker;
  /** Opens this tracker again when given as `from`. Task ids are unique across all trackers. */
  source: string;
  root: string | null;
  /** Where in the repository it keeps its tasks, if that is not Coppice's own folder. Agents' edits there do not land. */
  folder?: string | undefined;
}

/**
 * The tracker that `--from` names, or Coppice's own store, with the root of the tree to work on.
 * A caller that can be interrupted gives its `signal`, and a hosted tracker then waits out rate limits for it.
 */
export async function openTracker(
  workspace: Workspace,
  from = NATIVE,
  root?: string,
  signal?: AbortSignal,
): Promise<OpenTracker> {
  if (from === NATIVE) {
    return {
      tracker: new NativeTracker(workspace),
      source: NATIVE,
      root: root === undefined ? null : findTask(workspace, root),
    };
  }
  const { format, name, closesOnMerge } = parseSource(from, root);
  if (format === "tk") {
    const tracker = new (await import("./tk/tracker.ts")).TkTracker(workspace);
    return { tracker, source: from, root: name ? tracker.find(name) : null, folder: tracker.folderInRepository };
  }
  const { openHosted } = await import("./hosted/open.ts");
  const tracker = await openHosted(workspace, format, { closesOnMerge, signal });
  const id = idIn(format, name ?? "");
  return { tracker, source: closesOnMerge ? forPullRequest(id) : id, root: id };
}
