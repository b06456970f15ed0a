import { CoppiceError } from "../../model/errors.ts";
import { type Cycle, describeCycle, findCycles, findCycleThrough } from "../../model/graph/cycles.ts";
import { ancestorsOf, descendantsOf, type Links } from "../../model/graph/links.ts";
import { LIMITS } from "../../model/limits.ts";
import type { TaskContent } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { storedLinks } from "./freshness.ts";

type TaskLinks = Pick<TaskContent, "parent" | "dependsOn">;

/** Refuses new links that would deadlock or nest too deep. Call it inside the transaction that writes them. */
export function checkLinks(workspace: Workspace, id: string, before: TaskLinks, after: TaskLinks): void {
  const moved = after.parent !== before.parent;
  if (!moved && after.dependsOn.every((blocker) => before.dependsOn.includes(blocker))) return;

  const stored = storedLinks(workspace);
  const links: Links = {
    parentOf: (task) => (task === id ? after.parent : stored.parentOf(task)),
    dependenciesOf: (task) => (task === id ? after.dependsOn : stored.dependenciesOf(task)),
    childrenOf: (task) => [
      ...stored.childrenOf(task).filter((child) => child !== id),
      ...(task === after.parent ? [id] : []),
    ],
  };
  const family = moved ? [id, ...descendantsOf(stored, id)] : [id];
  const cycle = findCycleThrough(links, id) ?? cycleAmong(links, family.slice(1));
  if (cycle) {
    throw new CoppiceError(
      "cycle",
      `That would make tasks wait for each other: ${describeCycle(cycle)}. Remove one of those links first.`,
    );
  }
  if (family.some((task) => ancestorsOf(links, task).length >= LIMITS.nestingLevels)) {
    throw new CoppiceError(
      "limit_exceeded",
      `Tasks nest at most ${LIMITS.nestingLevels} levels deep. Choose a higher parent.`,
    );
  }
}

/** A move can turn an old parent's redundant dependency on a descendant into a real one. */
function cycleAmong(links: Links, ids: string[]): Cycle | undefined {
  const members = new Set(ids);
  return findCycles(links, ids).find((cycle) => cycle.some((id) => members.has(id)));
}
