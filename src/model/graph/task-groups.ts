import type { TreeTask } from "../tracker.ts";
import type { Duration } from "./chains.ts";
import { type GraphNode, hasOwnWork, isPending, linksOf, type TaskGraph } from "./graph.ts";
import { ancestorsOf, descendantsOf } from "./links.ts";
import { type Hold, holdsOn, nextAvailable } from "./readiness.ts";

/** What one attempt takes on: a task, or with `--grouped` a section of the plan. */
export interface TaskGroup {
  task: TreeTask;
  /** The tasks that it finishes, in an order in which they can be done. */
  members: TreeTask[];
  /** False for a section of which some tasks cannot be done yet. */
  whole: boolean;
}

/** What could start now, best first. */
export function readyGroups(graph: TaskGraph, grouped: boolean, duration?: Duration<TreeTask>): TaskGroup[] {
  const groups = new Map<string, TaskGroup>();
  for (const task of nextAvailable(graph, duration)) {
    // A project whose children have all finished only needs closing.
    if (!isWork(graph, task.id)) continue;
    const section = grouped ? sectionOf(graph, task.id) : undefined;
    if (!section) groups.set(task.id, { task, members: [task], whole: true });
    else if (!groups.has(section.id)) groups.set(section.id, sectionGroup(graph, section));
  }
  return [...groups.values()];
}

/** The tasks at or under `scope` that could all be finished in one go, if only those that `mayDo` allows are done. */
export function finishOrder(graph: TaskGraph, scope: string, mayDo: (task: TreeTask) => boolean): TreeTask[] {
  const candidates = pendingUnder(graph, scope).filter((node) => !hasOwnWork(node) || mayDo(node.task));
  const finished = new Map<string, GraphNode<TreeTask>>();
  const isMet = (hold: Hold) => isSetAside(hold) || finished.has(hold.by);
  for (let before = -1; finished.size > before; ) {
    before = finished.size;
    for (const node of candidates) {
      if (!finished.has(node.task.id) && holdsOn(graph, node.task.id).every(isMet)) finished.set(node.task.id, node);
    }
  }
  return [...finished.values()].filter(hasOwnWork).map((node) => node.task);
}

/** A project directly under the root. In a whole backlog, each project at the top that has sections is a root. */
export function sectionOf(graph: TaskGraph, id: string): TreeTask | undefined {
  const isProject = (member: string) => graph.nodes.get(member)?.task.kind === "project";
  const lineage = ancestorsOf(linksOf(graph), id).reverse();
  const top = graph.nodes.get(lineage[0] ?? "");
  const level = graph.root === null ? Number(top?.children.some(isProject)) : lineage.indexOf(graph.root) + 1;
  const section = lineage[level];
  return section !== undefined && section !== graph.root && isProject(section) && id !== graph.root
    ? graph.nodes.get(section)?.task
    : undefined;
}

function sectionGroup(graph: TaskGraph, section: TreeTask): TaskGroup {
  const isFree = ({ id, status, external }: TreeTask) =>
    status === "open" && !external && !holdsOn(graph, id).some(isSetAside);
  const members = finishOrder(graph, section.id, isFree);
  return {
    task: section,
    members,
    whole: members.length === pendingUnder(graph, section.id).filter(hasOwnWork).length,
  };
}

function pendingUnder(graph: TaskGraph, scope: string): GraphNode<TreeTask>[] {
  return [scope, ...descendantsOf(linksOf(graph), scope)]
    .filter((id) => isPending(graph, id))
    .flatMap((id) => graph.nodes.get(id) ?? []);
}

function isWork(graph: TaskGraph, id: string): boolean {
  const node = graph.nodes.get(id);
  return node !== undefined && hasOwnWork(node);
}

function isSetAside({ reason }: Hold): boolean {
  return reason === "withheld" || reason === "draft" || reason === "blocked";
}
