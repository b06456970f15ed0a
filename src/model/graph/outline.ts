import { isFinished } from "../task.ts";
import { type Graph, linksOf, type Schedulable } from "./graph.ts";
import { ancestorsOf } from "./links.ts";

/** Counts the tasks under one, at any depth. Projects only group work, so they are not counted. */
export interface Progress {
  finished: number;
  total: number;
}

export function progressByParent(graph: Graph): Map<string, Progress> {
  const links = linksOf(graph);
  const progress = new Map<string, Progress>();
  for (const { task, children } of graph.nodes.values()) {
    if (task.kind === "project" && children.length > 0) continue;
    for (const ancestor of ancestorsOf(links, task.id)) {
      const { finished, total } = progress.get(ancestor) ?? { finished: 0, total: 0 };
      progress.set(ancestor, { finished: finished + (isFinished(task.status) ? 1 : 0), total: total + 1 });
    }
  }
  return progress;
}

export interface Branch<T> {
  task: T;
  children: Branch<T>[];
}

/**
 * The root with all under it, or with no root every tree that has work left. Siblings are oldest first, which is
 * the order of an imported plan. A loop of parents is cut open, so that its tasks still show.
 */
export function forestOf<T extends Schedulable>(graph: Graph<T>, { all = false } = {}): Branch<T>[] {
  const nodes = Array.from(graph.nodes.values(), ({ task }) => ({ task, born: Date.parse(task.createdAt) }));
  nodes.sort((a, b) => a.born - b.born);
  const links = linksOf(graph);
  const branches = new Map(nodes.map(({ task }): [string, Branch<T>] => [task.id, { task, children: [] }]));
  const placedUnder = new Map<string, string>();
  const placed = { parentOf: (id: string) => placedUnder.get(id) ?? null };
  const tops: Branch<T>[] = [];

  for (const [id, branch] of branches) {
    const parent = id === graph.root ? null : links.parentOf(id);
    if (parent === null || parent === id || ancestorsOf(placed, parent).includes(id)) {
      tops.push(branch);
    } else {
      placedUnder.set(id, parent);
      branches.get(parent)?.children.push(branch);
    }
  }
  if (graph.root !== null) return tops.filter(({ task }) => task.id === graph.root);
  return tops.filter((top) => all || tasksIn([top]).some((task) => !isFinished(task.status)));
}

/** Parents come before their children. */
export function tasksIn<T>(forest: Branch<T>[]): T[] {
  const branches = [...forest];
  for (const { children } of branches) for (const child of children) branches.push(child);
  return branches.map(({ task }) => task);
}
