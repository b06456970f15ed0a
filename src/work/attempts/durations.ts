import type { GraphNode, TaskGraph } from "../../model/graph/graph.ts";
import { groupBy } from "../../model/group-by.ts";
import { median } from "../../model/median.ts";
import type { TreeTask } from "../../model/tracker.ts";
import { latestTurns } from "../../platform/store/attempts.ts";
import type { Database } from "../../platform/store/database.ts";
import { readMeta, writeMeta } from "../../platform/store/meta.ts";

const MOST_CHECKS = 5;
const MOST_TURNS = 200;
const FEWEST_ALIKE = 3;
/** Tasks of one sort that differ from the rest by less than this factor may do so by chance. */
const TELLING = 1.5;

export function recordCheckTime(db: Database, ms: number): void {
  db.unsynced(() => writeMeta(db, "checkTimes", [...checkTimes(db), Math.round(ms)].slice(-MOST_CHECKS)));
}

/**
 * How long a task is likely to take from its start to its landing, in milliseconds: the check, and the agent's turn at
 * the recent tasks most like it. With nothing to go by, all take as long.
 */
export function durationsIn(db: Database, graph: TaskGraph): (node: GraphNode<TreeTask>) => number {
  const turns = latestTurns(db, MOST_TURNS);
  const usual = median(turns.map(({ ms }) => ms));
  const samples = turns.flatMap(({ task, ms }) => sortsOf(graph.nodes.get(task)).map((sort) => ({ sort, ms })));
  const bySort = new Map<string, number>();
  for (const [sort, alike] of groupBy(samples, ({ sort }) => sort)) {
    const ms = median(alike.map((sample) => sample.ms));
    if (alike.length >= FEWEST_ALIKE && (ms > usual * TELLING || ms * TELLING < usual)) bySort.set(sort, ms);
  }
  const check = Math.max(1, median(checkTimes(db)));
  if (bySort.size === 0) return () => usual + check;
  return (node) => (sortsOf(node).flatMap((sort) => bySort.get(sort) ?? [])[0] ?? usual) + check;
}

/** What a task has in common with others, the most telling first. */
function sortsOf(node: GraphNode<TreeTask> | undefined): string[] {
  if (!node) return [];
  const { task, parent } = node;
  return [
    ...task.labels.map((label) => `label ${label}`),
    ...(parent ? [`parent ${parent}`] : []),
    `kind ${task.kind}`,
  ];
}

function checkTimes(db: Database): number[] {
  return readMeta(db, "checkTimes") ?? [];
}
