import { asCycles, type Cycle } from "./cycles.ts";
import { type Graph, type GraphNode, hasOwnWork, isPending, pendingLinksOf, type Schedulable } from "./graph.ts";
import { sortSteps, type TaskStep } from "./steps.ts";

/** How long a task's own work takes. */
export type Duration<T extends Schedulable> = (node: GraphNode<T>) => number;

/** For each unfinished task, the length of the longest chain of work that waits on it. By default, each task counts 1. */
export function chainsWaiting<T extends Schedulable>(
  graph: Graph<T>,
  duration: Duration<T> = () => 1,
): { lengths: Map<string, number>; cycles: Cycle[] } {
  const { order, cycles } = sortSteps(pendingLinksOf(graph), unfinished(graph));
  const waiting = new Map<TaskStep, number>();
  const lengths = new Map<string, number>();
  for (const step of order.reverse()) {
    const length = waiting.get(step) ?? 0;
    if (step.phase === "finish") lengths.set(step.id, length);
    const node = workIn(graph, step) && graph.nodes.get(step.id);
    const withThis = length + (node ? duration(node) : 0);
    for (const need of step.needs ?? []) waiting.set(need, Math.max(waiting.get(need) ?? 0, withThis));
  }
  return { lengths, cycles: asCycles(cycles) };
}

/** The same with the task's own work: the least time from its start to the end of all that waits on it. */
export function timesAhead<T extends Schedulable>(
  graph: Graph<T>,
  duration: Duration<T> = () => 1,
): Map<string, number> {
  const { lengths } = chainsWaiting(graph, duration);
  for (const [id, length] of lengths) {
    const node = graph.nodes.get(id);
    if (node) lengths.set(id, length + duration(node));
  }
  return lengths;
}

/** The longest chain of unfinished work that must be done for `id` to finish, or for everything to. First task first. */
export function criticalPath<T extends Schedulable>(graph: Graph<T>, id?: string): T[] {
  const goals = id === undefined ? unfinished(graph) : [id].filter((goal) => isPending(graph, goal));
  const earliest = earliestFinishes(graph, goals);
  let last: Timing | undefined;
  for (const timing of earliest) if (timing.round >= (last?.round ?? 0)) last = timing;

  const path: T[] = [];
  for (let timing = last; timing; timing = timing.after) {
    const node = graph.nodes.get(timing.step.id);
    if (node && workIn(graph, timing.step)) path.push(node.task);
  }
  return path.reverse();
}

/** The unfinished work in rounds, were there a worker for every task and each took as long as the next. */
export function rounds<T extends Schedulable>(graph: Graph<T>): T[][] {
  const byRound: T[][] = [];
  for (const { step, round } of earliestFinishes(graph, unfinished(graph))) {
    const node = graph.nodes.get(step.id);
    if (!node || !workIn(graph, step)) continue;
    const tasks = byRound[round - 1] ?? [];
    tasks.push(node.task);
    byRound[round - 1] = tasks;
  }
  return byRound;
}

interface Timing {
  step: TaskStep;
  round: number;
  /** The need that was met last. */
  after: Timing | undefined;
}

function earliestFinishes(graph: Graph, goals: string[]): Iterable<Timing> {
  const timings = new Map<TaskStep, Timing>();
  for (const step of sortSteps(pendingLinksOf(graph), goals).order) {
    let after: Timing | undefined;
    for (const need of step.needs ?? []) {
      const timing = timings.get(need);
      if (timing && timing.round > (after?.round ?? 0)) after = timing;
    }
    timings.set(step, { step, after, round: (after?.round ?? 0) + workIn(graph, step) });
  }
  return timings.values();
}

function workIn(graph: Graph, step: TaskStep): 0 | 1 {
  const node = step.phase === "finish" && graph.nodes.get(step.id);
  return node && hasOwnWork(node) ? 1 : 0;
}

function unfinished(graph: Graph): string[] {
  const ids: string[] = [];
  for (const { task } of graph.nodes.values()) if (!task.external && isPending(graph, task.id)) ids.push(task.id);
  return ids;
}
