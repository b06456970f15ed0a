import { isDeepStrictEqual } from "node:util";
import type { Disagreement } from "../../model/requests.ts";
import { isFinished, type Status } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { endWaitingAttempt } from "../../platform/store/attempts.ts";
import { parentOf, unfinishedChildrenOf } from "../../platform/store/queries.ts";
import { readRecords, type StateRecord, writeRecord } from "../../platform/store/records.ts";
import { readState, recordEvent } from "../../platform/store/state.ts";
import { closeProjectsFrom, expireLeases, reopenProjectsFrom, SYSTEM } from "../tasks/status-change.ts";
import { decisionsIn, mergeRecords, wordedAs } from "./merge.ts";

export interface Received {
  /** The tasks that have something new. */
  changed: string[];
  disagreements: Disagreement[];
}

/** Merges another clone's state into this one's, in one transaction. */
export function receive(workspace: Workspace, theirs: Iterable<StateRecord>): Received {
  const { db } = workspace;
  return db.transaction(() => {
    const known = readRecords(db);
    const disagreements: Disagreement[] = [];
    const changes: { before: Status; record: StateRecord }[] = [];
    for (const other of theirs) {
      const ours = known.get(other.id);
      const { record, overruled } = mergeRecords(ours ?? other, wordedAs(ours, other));
      if (ours && !overruled && isDeepStrictEqual(essence(ours), essence(record))) continue;
      writeRecord(db, record, leaseEndHere(workspace, record, ours));
      // Work that waits here must not land once another clone has sent its task back or called it off.
      const { status, resolution } = record.state;
      if (ours?.state.status === "review" && status !== "review")
        endWaitingAttempt(db, other.id, {
          outcome: status === "open" ? "rejected" : "withdrawn",
          detail: resolution ?? undefined,
        });
      changes.push({ before: ours?.state.status ?? "open", record });
      if (overruled) disagreements.push(recordDisagreement(workspace, record, overruled));
    }
    for (const { before, record } of changes) settleProjects(workspace, before, record);
    expireLeases(workspace);
    return { changed: changes.map(({ record }) => record.id), disagreements };
  });
}

/** What tells two copies of a record apart, when one is the other merged with something. */
export function essence({ state, events, data }: StateRecord): unknown {
  return [
    { ...state, updatedAt: 0, leaseLeftMs: 0 },
    events.length,
    new Map(data.map(({ key, value, at }) => [key, [value, at]])),
  ];
}

/**
 * A lease that is new here runs from now for as long as it had left when it was sent. Whatever the clocks say,
 * it then ends no sooner here than for its holder.
 */
function leaseEndHere({ db, leaseMs }: Workspace, { id, state }: StateRecord, ours?: StateRecord): number | null {
  const { leaseUntil, leaseLeftMs, updatedAt } = state;
  if (leaseUntil === null) return null;
  if (leaseUntil === ours?.state.leaseUntil) return readState(db, id)?.leaseUntil ?? null;
  const now = Date.now();
  if (leaseLeftMs !== undefined) return now + Math.max(0, leaseLeftMs);
  // An earlier release sent it. An end that seems past may only come from a slower clock.
  return leaseUntil > now
    ? leaseUntil
    : now + Math.min(leaseMs, leaseUntil > updatedAt ? leaseUntil - updatedAt : leaseMs);
}

function recordDisagreement({ db }: Workspace, record: StateRecord, overruled: StateRecord["state"]): Disagreement {
  const { id, state } = record;
  const describe = ({ status, assignee }: StateRecord["state"]) => {
    const who = status === "in_progress" ? assignee : decisionsIn(record).findLast(({ to }) => to === status)?.actor;
    return who ? `${status} (${who})` : status;
  };
  const message = `Two clones changed it at once: ${describe(state)} is kept over ${describe(overruled)}.`;
  const at = Math.max(Date.now(), state.updatedAt + 1);
  recordEvent(db, { task: id, at, actor: SYSTEM, event: "sync", from: overruled.status, to: state.status, message });
  return { id, message };
}

/** Each clone closed and reopened projects by the children that it knew of. */
function settleProjects(workspace: Workspace, before: Status, record: StateRecord): void {
  const { db } = workspace;
  const { id, state } = record;
  if (isFinished(before) === isFinished(state.status)) return;
  const closedTooSoon = decisionsIn(record).at(-1)?.actor === SYSTEM && unfinishedChildrenOf(db, id).length > 0;
  if (!isFinished(state.status)) reopenProjectsFrom(workspace, parentOf(db, id));
  else if (closedTooSoon) reopenProjectsFrom(workspace, id);
  else closeProjectsFrom(workspace, parentOf(db, id));
}
