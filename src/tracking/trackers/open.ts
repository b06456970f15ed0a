import { NATIVE } from "../../model/attempt.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { findTask } from "../tasks/freshness.ts";
import type { Opened, Opening } from "./adapter.ts";
import { idIn } from "./ids.ts";
import { NativeTracker } from "./native.ts";
import { parseSource } from "./source.ts";

export interface OpenTracker extends Opened {
  /** Opens this tracker again when given as `from`. Task ids are unique across all trackers. */
  source: string;
  /** It gives only the tasks that have the labels, with all under them. */
  isChosenByLabel?: boolean;
}

/** The tracker that `--from` names, or Coppice's own store, with the root of the tree to work on. */
export async function openTracker(
  workspace: Workspace,
  from = NATIVE,
  root?: string,
  { signal, labels = [] }: Partial<Pick<Opening, "signal" | "labels">> = {},
): Promise<OpenTracker> {
  if (from === NATIVE) {
    return {
      tracker: new NativeTracker(workspace),
      source: NATIVE,
      root: root === undefined ? null : findTask(workspace, root),
    };
  }
  const { adapter, ...named } = parseSource(from, root);
  const opened = await adapter.open(workspace, { ...named, labels, signal });
  const source = adapter.isHosted ? idIn(adapter.format, named.name ?? named.area ?? "") : from;
  return {
    ...opened,
    source,
    isChosenByLabel: named.area !== undefined,
  };
}
