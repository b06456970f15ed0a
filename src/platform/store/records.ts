import type { Database } from "./database.ts";
import { type LeaseNote, leaseNotes, writeLeaseNote } from "./leases.ts";
import { EVENT_COLUMNS, recordEvent, type TaskEvent, type TaskState, writeState } from "./state.ts";

/** Here `leaseUntil` is the end that the holder gave the lease, by a clock that may not be ours. */
export interface SharedState extends TaskState {
  /** How long the lease had left when this was written. Earlier releases leave it out. */
  leaseLeftMs?: number;
  /** The `leaseUntil` of the lease whose running out made the task open. */
  expiredLease?: number;
}

/** All of one task's state, in the form that travels between clones. */
export interface StateRecord {
  id: string;
  state: SharedState;
  events: Omit<TaskEvent, "task">[];
  data: { key: string; value: string; at: number }[];
}

/** By id. Includes tasks whose files this checkout has never had. */
export function readRecords(db: Database): Map<string, StateRecord> {
  const records = new Map<string, StateRecord>();
  const states = db.all<TaskState & { id: string }>(
    "SELECT id, status, assignee, lease_until AS leaseUntil, resolution, updated_at AS updatedAt FROM states",
  );
  const notes = leaseNotes(db);
  for (const { id, ...state } of states) {
    records.set(id, { id, state: shared(state, notes.get(id) ?? {}), events: [], data: [] });
  }
  for (const { task, ...event } of db.all<TaskEvent>(`SELECT ${EVENT_COLUMNS} FROM events ORDER BY at, seq`)) {
    records.get(task)?.events.push(event);
  }
  const data = db.all<StateRecord["data"][number] & { task: string }>(
    "SELECT task, key, value, updated_at AS at FROM data",
  );
  for (const { task, ...entry } of data) records.get(task)?.data.push(entry);
  return records;
}

function shared(state: TaskState, { offset = 0, expired }: LeaseNote): SharedState {
  const { status, leaseUntil } = state;
  if (leaseUntil !== null) return { ...state, leaseUntil: leaseUntil + offset, leaseLeftMs: leaseUntil - Date.now() };
  return status === "open" && expired !== undefined ? { ...state, expiredLease: expired } : state;
}

/** `leaseUntil` is when the record's lease ends by this clone's clock. */
export function writeRecord(db: Database, { id, state, events, data }: StateRecord, leaseUntil: number | null): void {
  for (const event of events) recordEvent(db, { ...event, task: id });
  writeState(db, id, { ...state, leaseUntil });
  writeLeaseNote(db, id, { offset: (state.leaseUntil ?? 0) - (leaseUntil ?? 0), expired: state.expiredLease });
  for (const { key, value, at } of data) db.run("INSERT OR REPLACE INTO data VALUES (?, ?, ?, ?)", id, key, value, at);
}
