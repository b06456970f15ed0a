import { CoppiceError } from "../../model/errors.ts";
import { buildGraph, type Graph, linksOf } from "../../model/graph/graph.ts";
import { descendantsOf } from "../../model/graph/links.ts";
import { nextAvailable, rank } from "../../model/graph/readiness.ts";
import type { ListOptions } from "../../model/requests.ts";
import { isFinished, type Task } from "../../model/task.ts";
import { foldCase, suggestion } from "../../model/text.ts";
import type { TreeTask } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { treeOnCheckout } from "./follower.ts";
import { idIn } from "./ids.ts";
import { openTracker } from "./open.ts";
import { parseSource } from "./source.ts";
import { withTitlesShown } from "./tree.ts";

/** `list` and `ready` for another tracker: the tasks of its tree, without the blockers outside it. */
export async function listFrom(
  workspace: Workspace,
  from: string,
  options: ListOptions & { ready: boolean },
): Promise<Task[]> {
  const source = await openTracker(workspace, from, undefined, { labels: options.labels });
  const graph = buildGraph(withTitlesShown(await treeOnCheckout(workspace, source)));
  const links = linksOf(graph);
  const everything = [...graph.nodes.values()].map(({ task }) => task);
  const inTree =
    graph.root === null
      ? everything.filter(({ external }) => !external).map(({ id }) => id)
      : [graph.root, ...descendantsOf(links, graph.root)];
  const filter = source.isChosenByLabel ? { ...options, labels: [] } : options;
  const ids = new Set(options.under === undefined ? inTree : descendantsOf(links, findIn(graph, from, options.under)));
  return (options.ready ? nextAvailable(graph) : rank(everything, new Map()))
    .filter((task) => ids.has(task.id) && matches(task, filter))
    .slice(0, options.limit)
    .map((task) => withLinks(graph, task));
}

/** A task of this tree in the form that commands print. */
export function withLinks(
  graph: Graph,
  { external: _, anchors: __, withheld: ___, absent: ____, isUnsettled: _____, ...task }: TreeTask,
): Task {
  const links = linksOf(graph);
  return { ...task, parent: links.parentOf(task.id), dependsOn: [...links.dependenciesOf(task.id)] };
}

/** The id of the task in this tree that a person means, in any of the forms that its tracker allows. */
export function findIn(graph: Graph<TreeTask>, from: string, reference: string): string {
  const { adapter, name = "" } = parseSource(from, reference);
  const ids = [...graph.nodes.keys()];
  const wanted = idIn(adapter.format, name).toLowerCase();
  const id = adapter.match ? adapter.match(ids, name) : ids.find((known) => known.toLowerCase() === wanted);
  if (id !== undefined) return id;
  throw new CoppiceError("not_found", `${from} has no task ${reference}. See ${suggestion("tree", "--from", from)}.`);
}

function matches(task: TreeTask, { statuses, all, labels = [], kinds, assignee, priority }: ListOptions): boolean {
  const has = new Set(task.labels.map(foldCase));
  return (
    (statuses?.includes(task.status) ?? (all || !isFinished(task.status))) &&
    labels.every((label) => has.has(foldCase(label))) &&
    (kinds?.includes(task.kind) ?? true) &&
    (assignee === undefined || (task.assignee !== null && foldCase(task.assignee) === foldCase(assignee))) &&
    (priority ?? task.priority) === task.priority
  );
}
