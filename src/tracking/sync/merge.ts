import type { Status } from "../../model/task.ts";
import type { StateRecord } from "../../platform/store/records.ts";
import { isInferred } from "../tasks/landed/trailers.ts";

export interface Merged {
  record: StateRecord;
  /** Set when each side had changed the status unknown to the other, and they disagree. */
  overruled?: StateRecord["state"];
}

/**
 * Keeps both sides' history and notes, and the later value of each data key. The status is that of the side which
 * has seen all the other's changes. If neither has, finished work wins, and otherwise the later change.
 */
export function mergeRecords(ours: StateRecord, theirs: StateRecord): Merged {
  const oursIsNews = hasUnseenChange(ours, theirs);
  const theirsIsNews = hasUnseenChange(theirs, ours);
  const oursWins = oursIsNews === theirsIsNews ? compare(strength(ours), strength(theirs)) > 0 : oursIsNews;
  const [winner, loser] = oursWins ? [ours.state, theirs.state] : [theirs.state, ours.state];

  const events = new Map([...theirs.events, ...ours.events].map((event) => [event.uid, event]));
  // Two clones that import one item give its events the same uid. The copy that was shared first stays.
  for (const event of theirs.events) events.set(event.uid, event);
  const data = [...ours.data, ...theirs.data].sort((a, b) => compare([a.key, a.at, a.value], [b.key, b.at, b.value]));
  const record = {
    id: ours.id,
    state: { ...winner, updatedAt: Math.max(winner.updatedAt, loser.updatedAt) },
    events: [...events.values()].sort((a, b) => a.at - b.at),
    data: [...new Map(data.map((entry) => [entry.key, entry])).values()],
  };
  const disagree =
    winner.status !== loser.status || (winner.status === "in_progress" && winner.assignee !== loser.assignee);
  return oursIsNews && theirsIsNews && disagree ? { record, overruled: loser } : { record };
}

/** The record with other words for its messages. The resolution goes with the event that gave it, if that is known. */
export function reworded(
  record: StateRecord,
  reword: (message: string, event: StateRecord["events"][number] | undefined) => string,
): StateRecord {
  const { state, events } = record;
  const source = events.findLast(({ message, to }) => to !== null && message === state.resolution);
  return {
    ...record,
    state: { ...state, resolution: state.resolution && reword(state.resolution, source) },
    events: events.map((event) => ({ ...event, message: event.message && reword(event.message, event) })),
  };
}

/**
 * The record in the words that `other` has for the events which both know. A clone keeps whole what the state branch
 * has without output or secrets, and neither may take the other's wording for news.
 */
export function wordedAs(other: StateRecord | undefined, record: StateRecord): StateRecord {
  const known = new Map(other?.events.map(({ uid, message }) => [uid, message]));
  return reworded(record, (message, event) => (event && known.get(event.uid)) ?? message);
}

/** The changes of status that someone made. Any clone infers an expiry or a landing, perhaps from old news. */
export function decisionsIn({ events }: Pick<StateRecord, "events">): StateRecord["events"] {
  return events.filter((event) => event.from !== null && !isInferred(event));
}

function hasUnseenChange(record: StateRecord, other: StateRecord): boolean {
  const seen = new Set(other.events.map(({ uid }) => uid));
  return decisionsIn(record).some(({ uid }) => !seen.has(uid));
}

type Rank = (number | string)[];

const FINALITY: Partial<Record<Status, number>> = { done: 2, cancelled: 1 };

/**
 * A total order that reads no clock, so that every clone picks the same state.
 * A lease gives way to its own expiry, and both to a renewal.
 */
function strength(record: StateRecord): Rank {
  const { status, leaseUntil, expiredLease, assignee, resolution } = record.state;
  const lease = [leaseUntil ?? expiredLease ?? 0, Number(expiredLease !== undefined)];
  const decidedAt = decisionsIn(record).at(-1)?.at ?? 0;
  return [
    FINALITY[status] ?? 0,
    decidedAt,
    ...lease,
    Number(status !== "open"),
    status,
    assignee ?? "",
    resolution ?? "",
  ];
}

function compare(a: Rank, b: Rank): number {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index < 0 ? 0 : (a[index] ?? 0) < (b[index] ?? 0) ? -1 : 1;
}
