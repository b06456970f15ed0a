import { CoppiceError } from "../../model/errors.ts";
import { ancestorsOf, type Links } from "../../model/graph/links.ts";
import { sortSteps, type TaskStep } from "../../model/graph/steps.ts";
import type { TaskContent } from "../../model/task.ts";

export type StatedLinks = Pick<TaskContent, "parent" | "dependsOn">;

export interface Link {
  type: "parent" | "dependsOn";
  from: string;
  to: string;
}

/** Each pass finds up to a hundred cycles. */
const MOST_PASSES = 200;

/**
 * Removes links from `tasks` until none waits for itself, and returns them. Of the dependencies in a cycle,
 * the one with the least `weight` goes. Tasks that are only in `stored` count, but are not changed.
 */
export function breakDeadlocks(tasks: Map<string, StatedLinks>, stored: Links, weight: (link: Link) => number): Link[] {
  const parentOf = (id: string) => (tasks.has(id) ? (tasks.get(id)?.parent ?? null) : stored.parentOf(id));
  const dropped: Link[] = [];
  const drop = (link: Link) => {
    removeLink(tasks.get(link.from), link);
    dropped.push(link);
  };

  for (const [id, { parent }] of tasks) {
    if (parent !== null && parentOf(ancestorsOf({ parentOf }, id).at(-1) ?? id) === id) {
      drop({ type: "parent", from: id, to: parent });
    }
  }
  // By far the commonest deadlock, and one that needs no search.
  for (const [id, { dependsOn }] of tasks) {
    const lineage = dependsOn.length > 0 ? [id, ...ancestorsOf({ parentOf }, id)] : [];
    for (const to of dependsOn) if (lineage.includes(to)) drop({ type: "dependsOn", from: id, to });
  }

  const links: Links = {
    parentOf,
    childrenOf: childrenIn(tasks, stored),
    dependenciesOf: (id) => tasks.get(id)?.dependsOn ?? stored.dependenciesOf(id),
  };
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const before = dropped.length;
    for (const cycle of sortSteps(links, tasks.keys()).cycles) {
      const waits = dependenciesIn(cycle);
      if (!waits.every(({ from, to }) => links.dependenciesOf(from).includes(to))) continue;
      const [lightest] = waits.filter(({ from }) => tasks.has(from)).sort((a, b) => weight(a) - weight(b));
      if (lightest) drop(lightest);
    }
    if (dropped.length === before) return dropped;
  }
  throw new CoppiceError("cycle", "The source has too many dependency cycles to undo. Remove them there first.");
}

export function removeLink(task: StatedLinks | undefined, { type, to }: Link): void {
  if (task && type === "parent") task.parent = null;
  else if (task) task.dependsOn = task.dependsOn.filter((blocker) => blocker !== to);
}

/** The one that closes the cycle comes first. */
function dependenciesIn(cycle: TaskStep[]): Link[] {
  const links = cycle.flatMap((step, index): Link[] => {
    const next = cycle[(index + 1) % cycle.length];
    return step.phase === "start" && next?.phase === "finish"
      ? [{ type: "dependsOn", from: step.id, to: next.id }]
      : [];
  });
  return links.reverse();
}

function childrenIn(tasks: Map<string, StatedLinks>, stored: Links): Links["childrenOf"] {
  const children = new Map<string, string[]>();
  for (const [id, { parent }] of tasks) {
    if (parent !== null) children.get(parent)?.push(id) ?? children.set(parent, [id]);
  }
  return (id) => {
    const others = stored.childrenOf(id).filter((child) => !tasks.has(child));
    const imported = children.get(id) ?? [];
    return others.length > 0 ? [...imported, ...others] : imported;
  };
}
