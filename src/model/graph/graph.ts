import type { Absence } from "../absence.ts";
import { isFinished, type Kind, type Status } from "../task.ts";
import type { TaskTree, TreeTask } from "../tracker.ts";
import { ancestorsOf, isRedundant, type Links } from "./links.ts";

/** All that the engine needs to know about a task. */
export interface Schedulable {
  id: string;
  kind: Kind;
  status: Status;
  priority: number;
  createdAt: string;
  /** It can hold up other tasks, but is never offered as work. */
  external?: boolean;
  /** Neither it nor what is under it is offered until a person allows its text. */
  withheld?: { outsiders: string[] };
  /** It is done, but its work is not on the branch at hand. */
  absent?: Absence | undefined;
}

export interface GraphNode<T extends Schedulable = Schedulable> {
  task: T;
  /** 0 for a task with no parent. */
  depth: number;
  parent: string | null;
  children: string[];
  /** May name tasks that are not in the graph. Those block. */
  dependencies: string[];
  dependents: string[];
}

export interface Graph<T extends Schedulable = Schedulable> {
  root: string | null;
  nodes: ReadonlyMap<string, GraphNode<T>>;
}

/** A task that names its own parent and blockers. */
export interface Linked {
  id: string;
  parent: string | null;
  dependsOn: readonly string[];
}

/** Builds the graph of a tracker's tree. A relation that is stated twice, or from both ends, counts once. */
export function buildGraph<T extends Schedulable>(tree: TaskTree<T>): Graph<T> {
  const nodes = unlinkedNodes(tree.tasks);
  for (const { type, from, to } of tree.relations) {
    if (type === "parent") adopt(nodes, from, to);
    else if (type === "depends_on") depend(nodes, from, to);
    else depend(nodes, to, from);
  }
  return withDepths({ root: tree.root, nodes });
}

export function graphOfTasks<T extends Schedulable & Linked>(tasks: T[], root: string | null = null): Graph<T> {
  const nodes = unlinkedNodes(tasks);
  for (const { id, parent, dependsOn } of tasks) {
    if (parent !== null) adopt(nodes, id, parent);
    for (const blocker of dependsOn) depend(nodes, id, blocker);
  }
  return withDepths({ root, nodes });
}

export function linksOf({ nodes }: Graph): Links {
  return {
    parentOf: (id) => nodes.get(id)?.parent ?? null,
    childrenOf: (id) => nodes.get(id)?.children ?? [],
    dependenciesOf: (id) => nodes.get(id)?.dependencies ?? [],
  };
}

/** The links that still hold work up: those to finished tasks, and the redundant ones, are left out. */
export function pendingLinksOf(graph: Graph): Links {
  const links = linksOf(graph);
  return {
    parentOf: links.parentOf,
    childrenOf: (id) => links.childrenOf(id).filter((child) => isPending(graph, child)),
    dependenciesOf: (id) =>
      links.dependenciesOf(id).filter((on) => isPending(graph, on) && !isRedundant(links, id, on)),
  };
}

/** True of a task that does not exist, too. */
export function isPending(graph: Graph, id: string): boolean {
  const node = graph.nodes.get(id);
  return !node || !isFinished(node.task.status);
}

/** Whether an agent has anything to do for this task itself. A project is only the sum of its children. */
export function hasOwnWork({ task, children }: GraphNode): boolean {
  return !isFinished(task.status) && !(task.kind === "project" && children.length > 0);
}

function unlinkedNodes<T extends Schedulable>(tasks: T[]): Map<string, GraphNode<T>> {
  const nodes = new Map<string, GraphNode<T>>();
  for (const task of tasks) {
    nodes.set(task.id, { task, depth: 0, parent: null, children: [], dependencies: [], dependents: [] });
  }
  return nodes;
}

function adopt(nodes: Graph["nodes"], childId: string, parentId: string): void {
  const child = nodes.get(childId);
  const parent = nodes.get(parentId);
  if (!child || !parent || child.parent !== null) return;
  child.parent = parentId;
  parent.children.push(childId);
}

function depend(nodes: Graph["nodes"], id: string, blocker: string): void {
  const node = nodes.get(id);
  if (!node || node.dependencies.includes(blocker)) return;
  node.dependencies.push(blocker);
  nodes.get(blocker)?.dependents.push(id);
}

function withDepths<T extends Schedulable>(graph: Graph<T>): Graph<T> {
  const links = linksOf(graph);
  for (const node of graph.nodes.values()) node.depth = ancestorsOf(links, node.task.id).length;
  return graph;
}

export type TaskGraph = Graph<TreeTask>;
