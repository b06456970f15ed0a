import { landedAs } from "../../../model/attempt-state.ts";
import { buildGraph, isPending } from "../../../model/graph/graph.ts";
import type { TaskTree, TreeTask } from "../../../model/tracker.ts";
import { closesWithChildren } from "../../../model/transitions.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { attemptsAt } from "../../../platform/store/attempts.ts";

/** The tree as it will be once these tasks' pull request is merged: they are done, and so is each project that they complete. */
export function asIfMerged(tree: TaskTree, tasks: string[]): { tree: TaskTree; finished: Set<string> } {
  const finished = new Set(tasks);
  if (tasks.length === 0) return { tree, finished };
  const graph = buildGraph(tree);
  const isOver = (id: string) => finished.has(id) || !isPending(graph, id);
  const projects = [...graph.nodes.values()].filter(({ task }) => !task.external && closesWithChildren(task));
  for (const { task, children } of projects.sort((a, b) => b.depth - a.depth))
    if (children.some((id) => finished.has(id)) && children.every(isOver)) finished.add(task.id);
  return {
    tree: { ...tree, tasks: tree.tasks.map((task) => (finished.has(task.id) ? { ...task, status: "done" } : task)) },
    finished,
  };
}

/** How a run sees its tree: a task in review whose work is on the run's branch holds nothing up. */
export function viewOfBranch(
  { db }: Workspace,
  branch: string,
  landedBefore: ReadonlySet<string>,
): (tree: TaskTree) => TaskTree {
  let known: { tree: TaskTree; key: string; view: TaskTree } | undefined;
  const isOnBranch = ({ id, status }: TreeTask) => {
    if (status !== "review") return false;
    const last = attemptsAt(db, id).findLast(({ role }) => role === "work");
    if (last && !last.endedAt) return false;
    return landedBefore.has(id) || (last?.target === branch && landedAs(last) !== undefined);
  };
  return (tree) => {
    const tasks = tree.tasks.filter(isOnBranch).map(({ id }) => id);
    if (known?.tree !== tree || known.key !== tasks.join())
      known = { tree, key: tasks.join(), view: asIfMerged(tree, tasks).tree };
    return known.view;
  };
}
