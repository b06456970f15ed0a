import { isDeepStrictEqual } from "node:util";
import { isFinished, type Status } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { parentOf, unfinishedChildrenOf } from "../../platform/store/queries.ts";
import { readRecords, type StateRecord, writeRecord } from "../../platform/store/records.ts";
import { recordEvent } from "../../platform/store/state.ts";
import { closeProjectsFrom, expireLeases, reopenProjectsFrom, SYSTEM } from "../tasks/status-change.ts";
import { decisionsIn, mergeRecords } from "./merge.ts";

/** Two clones changed one task's status, each unknown to the other. */
export interface Disagreement {
  id: string;
  /** As the task's history now tells it. */
  message: string;
}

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
      const { record, overruled } = mergeRecords(ours ?? other, other, Date.now());
      if (ours && !overruled && isDeepStrictEqual(essence(ours), essence(record))) continue;
      writeRecord(db, record);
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
  return [{ ...state, updatedAt: 0 }, events.length, new Map(data.map(({ key, value, at }) => [key, [value, at]]))];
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
