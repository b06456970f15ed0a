import type { Database } from "./database.ts";
import { EVENT_COLUMNS, recordEvent, type TaskEvent, type TaskState, writeState } from "./state.ts";

/** All of one task's state, in the form that travels between clones. */
export interface StateRecord {
  id: string;
  state: TaskState;
  events: Omit<TaskEvent, "task">[];
  data: { key: string; value: string; at: number }[];
}

/** By id. Includes tasks whose files this checkout has never had. */
export function readRecords(db: Database): Map<string, StateRecord> {
  const records = new Map<string, StateRecord>();
  const states = db.all<TaskState & { id: string }>(
    "SELECT id, status, assignee, lease_until AS leaseUntil, resolution, updated_at AS updatedAt FROM states",
  );
  for (const { id, ...state } of states) records.set(id, { id, state, events: [], data: [] });
  for (const { task, ...event } of db.all<TaskEvent>(`SELECT ${EVENT_COLUMNS} FROM events ORDER BY at, seq`)) {
    records.get(task)?.events.push(event);
  }
  const data = db.all<StateRecord["data"][number] & { task: string }>(
    "SELECT task, key, value, updated_at AS at FROM data",
  );
  for (const { task, ...entry } of data) records.get(task)?.data.push(entry);
  return records;
}

export function writeRecord(db: Database, { id, state, events, data }: StateRecord): void {
  for (const event of events) recordEvent(db, { ...event, task: id });
  writeState(db, id, state);
  for (const { key, value, at } of data) db.run("INSERT OR REPLACE INTO data VALUES (?, ?, ?, ?)", id, key, value, at);
}
