import { descendantsOf } from "../../model/graph/links.ts";
import { groupBy } from "../../model/group-by.ts";
import { foldCase } from "../../model/text.ts";
import type { TaskTree, Tracker } from "../../model/tracker.ts";

/** Which tasks a run is for: those under any of the roots, and of those the ones that have any of the labels, with all under them. */
export interface Choice {
  roots: (string | null)[];
  labels: string[];
}

/** Reads them as one tree. While the tracker gives the same trees, so does this. */
export function chosenTree(read: Tracker["getTaskTree"], { roots, labels }: Choice): () => Promise<TaskTree> {
  let known: { trees: TaskTree[]; chosen: TaskTree } | undefined;
  return async () => {
    const trees: TaskTree[] = [];
    for (const root of roots) trees.push(await read(root));
    if (!known || trees.some((tree, index) => tree !== known?.trees[index]))
      known = { trees, chosen: withLabels(joined(trees), labels) };
    return known.chosen;
  };
}

function joined(trees: TaskTree[]): TaskTree {
  if (trees.length === 1 && trees[0]) return trees[0];
  // A task that is outside one tree may be inside another, and the later entry stands.
  const tasks = trees.flatMap(({ tasks }) => tasks).sort((a, b) => Number(!a.external) - Number(!b.external));
  const relations = trees.flatMap(({ relations }) => relations);
  return {
    root: null,
    tasks: [...new Map(tasks.map((task) => [task.id, task])).values()],
    relations: [...new Map(relations.map((each) => [`${each.type} ${each.from} ${each.to}`, each])).values()],
  };
}

function withLabels(tree: TaskTree, labels: string[]): TaskTree {
  if (labels.length === 0) return tree;
  const wanted = new Set(labels.map(foldCase));
  const children = groupBy(
    tree.relations.filter(({ type }) => type === "parent"),
    ({ to }) => to,
  );
  const links = { childrenOf: (id: string) => children.get(id)?.map(({ from }) => from) ?? [] };
  const labelled = tree.tasks.filter((task) => task.labels.some((label) => wanted.has(foldCase(label))));
  const chosen = new Set(labelled.flatMap(({ id }) => [id, ...descendantsOf(links, id)]));
  return { ...tree, tasks: tree.tasks.map((task) => (chosen.has(task.id) ? task : { ...task, external: true })) };
}
