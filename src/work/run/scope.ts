import type { TaskGraph } from "../../model/graph/graph.ts";
import { linksOf } from "../../model/graph/graph.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { isFinished } from "../../model/task.ts";
import type { TreeTask } from "../../model/tracker.ts";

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
