import { describeDeadlock, findCycles } from "../../model/graph/cycles.ts";
import { graphOfTasks, pendingLinksOf } from "../../model/graph/graph.ts";
import { isFinished } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttemptAt } from "../../platform/store/attempts.ts";
import { allOutlines } from "../../platform/store/queries.ts";
import { expiredLeases, statesWithoutFiles } from "../../platform/store/state.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { landingsHere } from "../tasks/landed/trailers.ts";
import { expireLeases, leaseRanOut, stateOf } from "../tasks/status-change.ts";
import type { Diagnosis } from "./finding.ts";

/** Never deleted: the file may yet arrive. */
export function orphanStates({ db }: Workspace): Diagnosis[] {
  return statesWithoutFiles(db).map((id) => ({
    kind: "orphan_state",
    id,
    message: `${id} has state but no file here. It is kept, since the file may be on a branch that is not pulled yet.`,
  }));
}

/** Never fixed: a link may name a task on another branch, and only a person knows which one in a cycle is wrong. */
export function badLinks({ db }: Workspace): Diagnosis[] {
  const tasks = allOutlines(db);
  const graph = graphOfTasks(tasks);
  const unfinished = tasks.filter(({ status }) => !isFinished(status));
  const dangling = unfinished.flatMap(({ id, parent, dependsOn }) => {
    const link = (to: string, how: string, ...cure: string[]): Diagnosis | [] =>
      graph.nodes.has(to)
        ? []
        : {
            kind: "dangling_link",
            id,
            message: `${id} ${how} ${to}, which does not exist. ${suggestion(...cure)} drops the link.`,
          };
    return [
      parent === null ? [] : link(parent, "is under", "edit", id, "--no-parent"),
      ...dependsOn.map((blocker) => link(blocker, "waits for", "dep", "rm", id, blocker)),
    ].flat();
  });
  const cycles = findCycles(
    pendingLinksOf(graph),
    unfinished.map(({ id }) => id),
  ).map(
    (cycle): Diagnosis => ({
      kind: "cycle",
      id: cycle[0],
      message: `${describeDeadlock(cycle)}. Remove one of those links.`,
    }),
  );
  return [...dangling, ...cycles];
}

export function staleLeases(workspace: Workspace): Diagnosis[] {
  const { db } = workspace;
  const expired = expiredLeases(db, Date.now()).map(
    (id): Diagnosis => ({
      kind: "stale_lease",
      id,
      message: `${id}: ${leaseRanOut(stateOf(db, id).assignee)}`,
      repair: { description: "open the task again", apply: () => expireLeases(workspace) },
    }),
  );
  const endless = selectTasks(db, { statuses: ["in_progress"] })
    .filter(({ id }) => stateOf(db, id).leaseUntil === null && !openAttemptAt(db, id))
    .map(
      ({ id }): Diagnosis => ({
        kind: "stale_lease",
        id,
        message: `${id} is in progress with no lease to run out. If nobody has it, run ${suggestion("release", id)}.`,
      }),
    );
  return [...expired, ...endless];
}

export function landedButOpen(workspace: Workspace): Diagnosis[] {
  return landingsHere(workspace).map((landing) => ({
    kind: "unrecorded_landing",
    id: landing.task,
    message: `${landing.task} is not done, but commit ${landing.commit.slice(0, 12)} landed it.`,
    repair: { description: "mark it done", apply: landing.record },
  }));
}
