import type { AnchorBinding, HubNode, IndexReport, IndexStatus, WatchEvent } from "../../../app/results.ts";
import { anchorName } from "../../../model/anchor.ts";
import type { Task } from "../../../model/task.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { paint } from "../output.ts";
import { driftLines, nodeFacts } from "./anchors.ts";
import { changeLine } from "./change.ts";

export function indexLine({ files, symbols, parsed, removed }: IndexReport): string {
  return `Indexed ${plural(symbols, "symbol")} in ${plural(files, "file")} (${parsed} parsed, ${removed} removed).`;
}

export function statusLine(status: IndexStatus | null): string {
  if (!status) return 'There is no index. Anchors work without one; "coppice hub index" builds it.';
  const freshness = status.stale === 0 ? "It is up to date." : `${plural(status.stale, "file")} changed since.`;
  return `The index has ${plural(status.symbols, "symbol")} in ${plural(status.files, "file")}. ${freshness}`;
}

export function nodePage(node: HubNode & { tasks: Task[] }): string[] {
  return [
    paint("cyan", oneLine(node.id)),
    `  ${paint("bold", oneLine(node.signature))}`,
    ...(node.doc === null ? [] : [`  ${oneLine(node.doc)}`]),
    `  ${oneLine(node.path)}:${node.startLine}-${node.endLine}`,
    ...nodeFacts(node),
    ...node.tasks.map((task) => changeLine("  Task", task)),
  ];
}

export function migrationLines({ bound, alreadyBound, unbound }: AnchorBinding): string[] {
  return [
    ...unbound.map(({ task, anchor, reason }) => oneLine(`${task}  ${anchorName(anchor)} is not bound: ${reason}`)),
    `Bound ${plural(bound.length, "anchor")}; ${alreadyBound} already bound, ${unbound.length} left as before.`,
  ];
}

export function watchLines(event: WatchEvent): string | string[] {
  if (event.event === "indexed") return indexLine(event);
  if (event.event === "watching") return "Watching for changes. Press Ctrl-C to stop.";
  return driftLines([{ task: event.task, anchors: [event.anchor] }]);
}
