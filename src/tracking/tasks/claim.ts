import { CoppiceError } from "../../model/errors.ts";
import { describeHold, holdsOn } from "../../model/graph/readiness.ts";
import type { ClaimOptions, ListOptions } from "../../model/requests.ts";
import { isoTime, type Task } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import { nextStatus } from "../../model/transitions.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { type TaskState, writeState } from "../../platform/store/state.ts";
import { selectIds } from "../../platform/store/task-lists.ts";
import { findTask } from "./freshness.ts";
import { followCheckout } from "./landed/follow.ts";
import { readyFilter, taskOf } from "./read.ts";
import { refreshSchedule } from "./schedule.ts";
import { neighbourhood } from "./snapshots.ts";
import { applyVerb, stateOf } from "./status-change.ts";

/** Takes a ready task, or renews the lease on one that the actor holds. */
export function claimTask(workspace: Workspace, reference: string, options: ClaimOptions = {}): Task {
  const { db } = workspace;
  const [id, actor] = [findTask(workspace, reference), workspace.actor()];
  followCheckout(workspace);
  return db.transaction(() => {
    const state = stateOf(db, id);
    const leaseUntil = Date.now() + (options.leaseMs ?? workspace.leaseMs);

    if (state.status === "in_progress") {
      if (state.assignee !== actor) throw heldError(id, state, "Claim another task, or wait for it to be released.");
      writeState(db, id, { ...state, leaseUntil: state.leaseUntil && leaseUntil });
    } else {
      nextStatus({ id, status: state.status }, "claim");
      requireNoHolds(workspace, id);
      applyVerb(workspace, id, "claim", { actor, leaseUntil, message: options.message });
    }
    return taskOf(workspace, id);
  });
}

/** Takes the best ready task. Those who ask at once each get a different one. */
export function claimNext(workspace: Workspace, options: ClaimOptions & ListOptions = {}): Task {
  const { db } = workspace;
  workspace.actor();
  // Checking the files is the slow part, so it happens before the lock is taken.
  const filter = readyFilter(workspace, { ...options, limit: 1 });
  const task = db.transaction(() => {
    refreshSchedule(workspace);
    const [id] = selectIds(db, filter);
    return id === undefined ? undefined : claimTask(workspace, id, options);
  });
  if (task) return task;
  throw new CoppiceError("nothing_ready", 'No task is ready. "coppice status" shows what the rest are waiting for.');
}

function requireNoHolds(workspace: Workspace, id: string): void {
  const holds = holdsOn(neighbourhood(workspace, [id]), id).map((hold) => describeHold(hold, id));
  if (holds.length === 0) return;
  const more = holds.length > 3 ? `, and ${holds.length - 3} more` : "";
  throw new CoppiceError(
    "not_ready",
    `${id} is not ready: it ${holds.slice(0, 3).join(", and ")}${more}. See ${suggestion("why", id)}.`,
  );
}

export function heldError(id: string, { assignee, leaseUntil }: TaskState, advice: string): CoppiceError {
  const until = leaseUntil === null ? "" : ` until ${isoTime(leaseUntil - (leaseUntil % 1000))}`;
  return new CoppiceError("held", `${id} is held by ${assignee ?? "someone unnamed"}${until}. ${advice}`);
}
