import { CoppiceError } from "../errors.ts";
import { isFinished, type Status } from "../task.ts";
import { closesWithChildren } from "../transitions.ts";
import { type Graph, type GraphNode, isPending, linksOf, type Schedulable } from "./graph.ts";
import { ancestorsOf } from "./links.ts";
import { isReady, nextAvailable } from "./readiness.ts";

export interface StatusUpdate<T extends Schedulable> {
  graph: Graph<T>;
  /** Tasks that were not ready before, best first. */
  madeReady: T[];
}

/** A new graph with this status, and with the projects above the task closed or reopened to match. */
export function updateStatus<T extends Schedulable>(before: Graph<T>, id: string, status: Status): StatusUpdate<T> {
  const changed = before.nodes.get(id);
  if (!changed) throw new CoppiceError("not_found", `The graph has no task ${id}.`);
  const nodes = new Map(before.nodes);
  const graph = { root: before.root, nodes };
  const set = (node: GraphNode<T>, to: Status) =>
    nodes.set(node.task.id, { ...node, task: { ...node.task, status: to } });

  set(changed, status);
  for (const ancestor of ancestorsOf(linksOf(graph), id)) {
    const node = nodes.get(ancestor);
    if (node?.task.kind !== "project") continue;
    if (isFinished(status) && isClosable(graph, node)) set(node, "done");
    if (!isFinished(status) && isFinished(node.task.status)) set(node, "open");
  }
  return { graph, madeReady: nextAvailable(graph).filter((task) => !isReady(before, task.id)) };
}

/** Projects that are still open although all their children have finished. */
export function closableProjects<T extends Schedulable>(graph: Graph<T>): T[] {
  return [...graph.nodes.values()].filter((node) => isClosable(graph, node)).map((node) => node.task);
}

/** Whether nothing more can happen: every task is finished, or is failed, blocked or stuck behind one that is. */
export function isRunComplete(graph: Graph): boolean {
  return [...graph.nodes.values()].every(
    ({ task }) =>
      task.external || (task.status !== "in_progress" && task.status !== "review" && !isReady(graph, task.id)),
  );
}

export function isClosable(graph: Graph, { task, children }: GraphNode): boolean {
  if (task.external || children.length === 0 || !closesWithChildren(task)) return false;
  return !children.some((child) => isPending(graph, child));
}
