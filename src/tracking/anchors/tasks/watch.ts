import type { Task } from "../../../model/task.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { IndexReport } from "../hub/hub.ts";
import { watchFiles } from "../hub/watch.ts";
import { indexSymbols } from "./hub.ts";
import { anchoredTasks } from "./queries.ts";
import type { LocatedAnchor } from "./whereabouts.ts";

export type WatchEvent =
  ({ event: "indexed" } & IndexReport) | { event: "anchor"; task: Task; anchor: LocatedAnchor } | { event: "watching" };

/** Keeps the index fresh until `signal` aborts, and reports each anchor whose state changes as files are saved. */
export async function watchCode(
  workspace: Workspace,
  report: (event: WatchEvent) => void,
  signal: AbortSignal,
): Promise<void> {
  let states: Map<string, LocatedAnchor["state"]> | undefined;
  await watchFiles(workspace.repository.checkout, signal, async () => {
    const index = await indexSymbols(workspace);
    if (!states || index.parsed + index.removed > 0) report({ event: "indexed", ...index });

    const seen = new Map<string, LocatedAnchor["state"]>();
    for (const { task, anchors } of await anchoredTasks(workspace, () => true)) {
      for (const anchor of anchors) {
        const key = JSON.stringify([task.id, anchor.anchor]);
        if (anchor.state !== (states?.get(key) ?? "fresh")) report({ event: "anchor", task, anchor });
        seen.set(key, anchor.state);
      }
    }
    if (!states) report({ event: "watching" });
    states = seen;
  });
}
