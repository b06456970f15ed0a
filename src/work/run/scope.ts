import { NATIVE } from "../../model/attempt.ts";
import { linksOf, type TaskGraph } from "../../model/graph/graph.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { isFinished } from "../../model/task.ts";
import type { TreeTask } from "../../model/tracker.ts";
import { findBrief } from "../attempts/active-attempt.ts";
import type { Run } from "../attempts/run.ts";

/** The tasks that a run is to finish. A draft is not work yet, and a project is only the sum of its children. */
export function workInScope(graph: TaskGraph): TreeTask[] {
  const links = linksOf(graph);
  const isDraft = (id: string) => graph.nodes.get(id)?.task.kind === "draft";
  return [...graph.nodes.values()]
    .filter(({ task, children }) => !task.external && !(task.kind === "project" && children.length > 0))
    .map(({ task }) => task)
    .filter(({ id }) => !isDraft(id) && !ancestorsOf(links, id).some(isDraft));
}

export function progressOf(graph: TaskGraph): { finished: number; total: number } {
  const tasks = workInScope(graph);
  return { finished: tasks.filter(({ status }) => isFinished(status)).length, total: tasks.length };
}

/** Unfinished tasks that were in the run's scope and no longer are, as when `git stash` takes their files away. */
export async function strayedTasks(run: Run, graph: TaskGraph, everInScope: TreeTask[]): Promise<TreeTask[]> {
  const still = new Set(workInScope(graph).map(({ id }) => id));
  const strayed: TreeTask[] = [];
  for (const task of everInScope) {
    const hasBecomeSum = task.kind === "project" && graph.nodes.get(task.id)?.children.length;
    if (still.has(task.id) || hasBecomeSum || isFinished(task.status)) continue;
    // Coppice's own store forgets a task only when a person removes it.
    const status = (await findBrief(run, task.id))?.status ?? (run.source === NATIVE ? "cancelled" : task.status);
    if (!isFinished(status)) strayed.push({ ...task, status });
  }
  return strayed;
}
