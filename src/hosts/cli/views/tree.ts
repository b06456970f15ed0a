import { type Graph, pendingLinksOf } from "../../../model/graph/graph.ts";
import { type Branch, type Progress, progressByParent } from "../../../model/graph/outline.ts";
import { isReady } from "../../../model/graph/readiness.ts";
import { LIMITS } from "../../../model/limits.ts";
import { isFinished, type Status } from "../../../model/task.ts";
import { oneLine } from "../../../model/text.ts";
import type { TreeTask } from "../../../model/tracker.ts";
import { STATUS_STYLE } from "./status.ts";
import { fitted } from "./width.ts";

export interface TreeNode {
  id: string;
  title: string;
  kind: TreeTask["kind"];
  status: Status;
  ready: boolean;
  /** Its own dependencies that have not finished. */
  waitsFor: readonly string[];
  /** Null for a task with no children. */
  progress: Progress | null;
  children: TreeNode[];
}

export function treeOf(graph: Graph<TreeTask>, forest: Branch<TreeTask>[]): TreeNode[] {
  const pending = pendingLinksOf(graph);
  const progress = progressByParent(graph);
  const toNode = ({ task: { id, title, kind, status }, children }: Branch<TreeTask>, depth: number): TreeNode => ({
    id,
    title,
    kind,
    status,
    ready: isReady(graph, id),
    waitsFor: isFinished(status) ? [] : pending.dependenciesOf(id),
    progress: progress.get(id) ?? null,
    children: depth < LIMITS.nestingLevels ? children.map((child) => toNode(child, depth + 1)) : [],
  });
  return forest.map((top) => toNode(top, 0));
}

export function treeLines(tops: TreeNode[]): string[] {
  const lines: string[] = [];
  const add = (node: TreeNode, lead: string, below: string): void => {
    lines.push(treeLine(node, lead));
    for (const child of node.children) {
      if (child === node.children.at(-1)) add(child, `${below}└─ `, `${below}   `);
      else add(child, `${below}├─ `, `${below}│  `);
    }
  };
  for (const top of tops) add(top, "", "");
  return lines;
}

function treeLine({ id, title, kind, status, ready, waitsFor, progress }: TreeNode, lead: string): string {
  const more = waitsFor.length > 3 ? ` and ${waitsFor.length - 3} more` : "";
  const remarks = [
    kind === "draft" && "draft",
    progress && `${progress.finished}/${progress.total}`,
    waitsFor.length > 0 && `after ${waitsFor.slice(0, 3).join(", ")}${more}`,
  ].filter(Boolean);
  return fitted(
    [lead, "dim"],
    [oneLine(id), "cyan"],
    ready ? ["  ready", "bold"] : [`  ${status.padEnd("ready".length)}`, STATUS_STYLE[status]],
    [`  ${oneLine(title)}`],
    [remarks.length > 0 ? `  (${oneLine(remarks.join(", "))})` : "", "dim"],
  );
}
