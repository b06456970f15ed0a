import { graphOfTasks, linksOf } from "../../model/graph/graph.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { allOutlines } from "../../platform/store/queries.ts";
import { breakDeadlocks, type Link, removeLink } from "./deadlocks.ts";
import { nameOf } from "./item.ts";
import type { Planned } from "./planned.ts";
import { tooDeep } from "./remarks.ts";

/** `from` and `to` are as the source names them. */
export interface DroppedLink extends Link {
  reason: "dangling" | "deadlock" | "further_parent";
}

/** Takes the links that would deadlock out of the plan, and gives those that the source had stated. */
export function dropDeadlocks({ db }: Workspace, tasks: Planned[]): DroppedLink[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const contents = new Map(tasks.map(({ id, after }) => [id, after.content]));
  const stored = linksOf(graphOfTasks(allOutlines(db)));
  const isImplied = ({ from, to }: Link) => {
    const [item, key] = [byId.get(from)?.item, byId.get(to)?.item.key ?? ""];
    return item?.impliedAfter.includes(key) && !item.dependsOn.includes(key);
  };
  // What is stored already is free of cycles, so a new link can always be the one to go.
  const weight = (link: Link) => (isImplied(link) ? 0 : stored.dependenciesOf(link.from).includes(link.to) ? 2 : 1);
  const dropped = breakDeadlocks(contents, stored, weight);
  // Left in the base, a dropped link would look like one that the user had removed, and never come back.
  for (const link of dropped) removeLink(byId.get(link.from)?.said.content, link);

  const parentOf = (id: string) => (contents.has(id) ? (contents.get(id)?.parent ?? null) : stored.parentOf(id));
  const deepest = tasks.find(({ id }) => ancestorsOf({ parentOf }, id).length >= LIMITS.nestingLevels);
  if (deepest) throw tooDeep(deepest.item.where);

  const name = (id: string) => {
    const item = byId.get(id)?.item;
    return item ? nameOf(item) : id;
  };
  return dropped
    .filter((link) => !isImplied(link))
    .map(({ type, from, to }) => ({ type, from: name(from), to: name(to), reason: "deadlock" }));
}
