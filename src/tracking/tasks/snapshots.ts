import { type Graph, graphOfTasks } from "../../model/graph/graph.ts";
import { ancestorsOf, descendantsOf, isRedundant } from "../../model/graph/links.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { absentChildrenOf, absentIds } from "../../platform/store/absences.ts";
import {
  dependentsOf,
  finishedAmong,
  type Outline,
  outlinesById,
  unfinishedChildrenOf,
  unfinishedOutlines,
} from "../../platform/store/queries.ts";
import { storedLinks, surroundings } from "./freshness.ts";

/** The work that is left. Finished tasks, which are most of an old backlog, appear only as ancestors or if their work is absent. */
export function remainingWork({ db }: Workspace): Graph<Outline> {
  const tasks = unfinishedOutlines(db).concat(outlinesById(db, absentIds(db)));
  const known = new Set(tasks.map((task) => task.id));
  for (let level = tasks; level.length > 0; ) {
    const parents = new Set(level.flatMap(({ parent }) => (parent === null || known.has(parent) ? [] : parent)));
    level = outlinesById(db, [...parents]);
    for (const parent of parents) known.add(parent);
    for (const task of level) tasks.push(task);
  }

  const outside = tasks.flatMap((task) => task.dependsOn.filter((blocker) => !known.has(blocker)));
  const finished = new Set(finishedAmong(db, outside));
  for (const task of tasks) task.dependsOn = task.dependsOn.filter((blocker) => !finished.has(blocker));
  return graphOfTasks(tasks);
}

/** Just enough of the graph to say whether these tasks are ready, at a cost that does not grow with the backlog. */
export function neighbourhood(workspace: Workspace, ids: readonly string[]): Graph<Outline> {
  const links = storedLinks(workspace);
  const near = new Set(
    ids.flatMap((id) => [
      ...surroundings(workspace, id),
      ...unfinishedChildrenOf(workspace.db, id),
      ...absentChildrenOf(workspace.db, id),
    ]),
  );
  // A blocker's own ancestry says whether depending on it is redundant.
  const withAncestors = [...near].flatMap((id) => [id, ...ancestorsOf(links, id)]);
  return graphOfTasks(outlinesById(workspace.db, withAncestors));
}

/** The tasks that these hold up directly: their parents, their dependents, and everything under those dependents. */
export function waitingFor(workspace: Workspace, ids: readonly string[]): string[] {
  const links = storedLinks(workspace);
  const waiting = new Set<string>();
  for (const id of ids) {
    const parent = links.parentOf(id);
    if (parent !== null) waiting.add(parent);
    for (const dependent of dependentsOf(workspace.db, id)) {
      if (isRedundant(links, dependent, id)) continue;
      for (const member of [dependent, ...descendantsOf(links, dependent)]) waiting.add(member);
    }
  }
  return [...waiting];
}
