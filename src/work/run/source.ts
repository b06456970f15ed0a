import type { Workspace } from "../../platform/project/workspace.ts";
import type { Choice } from "../../tracking/trackers/choice.ts";
import { type OpenTracker, openTracker } from "../../tracking/trackers/open.ts";

export interface Chosen {
  /** A source such as `github:acme/app#12`. The default is Coppice's own store. */
  from?: string;
  root?: string;
  /** With these, the run is for all that is under any root. */
  otherRoots?: string[];
  /** Of those, only the tasks that have one of these, with all under them. */
  labels?: string[];
}

/** The tracker, with the full id of each root. With several, the run has no one root. */
export async function openChosen(
  workspace: Workspace,
  chosen: Chosen,
  signal?: AbortSignal,
): Promise<{ source: OpenTracker; choice: Choice }> {
  const { from, root, otherRoots = [], labels = [] } = chosen;
  const source = await openTracker(workspace, from, root, { signal, labels });
  const roots = new Set([source.root]);
  for (const other of otherRoots) roots.add((await openTracker(workspace, from, other, { signal })).root);
  return {
    source: roots.size > 1 ? { ...source, root: null } : source,
    choice: { roots: [...roots], labels: source.isChosenByLabel ? [] : labels },
  };
}
