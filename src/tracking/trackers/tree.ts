import { CoppiceError } from "../../model/errors.ts";
import { ancestorsOf, descendantsOf } from "../../model/graph/links.ts";
import type { Task } from "../../model/task.ts";
import type { Relation, TaskTree, TreeTask } from "../../model/tracker.ts";

/** The root and all under it, with what can hold them up from outside: the root's ancestors, and everyone's blockers. */
export function treeWithin(all: ReadonlyMap<string, Task>, root: string | null): TaskTree {
  if (root !== null && !all.has(root)) throw new CoppiceError("not_found", `The task ${root} is gone.`);
  const links = linksIn(all);
  const scope = new Set(root === null ? all.keys() : [root, ...descendantsOf(links, root)]);
  const within = [...scope, ...(root === null ? [] : ancestorsOf(links, root))];
  const blockers = within.flatMap((id) => all.get(id)?.dependsOn ?? []).filter((id) => !scope.has(id));
  // A blocker's ancestors show whether it is under the task that depends on it.
  const ids = new Set([...within, ...blockers.flatMap((id) => [id, ...ancestorsOf(links, id)])]);

  const tasks: TreeTask[] = [];
  const relations: Relation[] = [];
  for (const { parent, dependsOn, ...task } of [...ids].flatMap((id) => all.get(id) ?? [])) {
    tasks.push({ ...task, external: !scope.has(task.id) });
    if (parent !== null) relations.push({ type: "parent", from: task.id, to: parent });
    // What an outside blocker waits for is no part of the tree, and must not look as if it did not exist.
    for (const to of dependsOn) {
      if (ids.has(to) || !all.has(to)) relations.push({ type: "depends_on", from: task.id, to });
    }
  }
  return { root, tasks, relations };
}

/** For a person to look at, and never for a run. */
export function withTitlesShown(tree: TaskTree): TaskTree {
  return { ...tree, tasks: tree.tasks.map((task) => (task.withheld ? { ...task, title: task.withheld.title } : task)) };
}

/** In other trackers, a task that has children is a project. */
export function withProjects(tasks: Task[]): Map<string, Task> {
  const parents = new Set(tasks.map(({ parent }) => parent));
  return new Map(tasks.map((task) => [task.id, parents.has(task.id) ? { ...task, kind: "project" } : task]));
}

function linksIn(tasks: ReadonlyMap<string, Task>) {
  const children = new Map<string | null, string[]>();
  for (const { id, parent } of tasks.values()) {
    if (!children.get(parent)?.push(id)) children.set(parent, [id]);
  }
  return {
    parentOf: (id: string) => tasks.get(id)?.parent ?? null,
    childrenOf: (id: string) => children.get(id) ?? [],
  };
}
