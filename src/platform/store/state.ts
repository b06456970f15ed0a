import { DEFERRED } from "../../model/deferral.ts";
import { randomId } from "../../model/ids.ts";
import type { Status } from "../../model/task.ts";
import type { Database } from "./database.ts";
import { indexForSearch } from "./search-index.ts";

export interface TaskState {
  status: Status;
  assignee: string | null;
  leaseUntil: number | null;
  resolution: string | null;
  updatedAt: number;
}

/** A line of history. A note is one whose `event` is `note`. */
export interface TaskEvent {
  /** The same in every clone, so that an event is never stored twice. */
  uid: string;
  task: string;
  at: number;
  actor: string;
  event: string;
  from: Status | null;
  to: Status | null;
  message: string | null;
}

export type NewEvent = Pick<TaskEvent, "task" | "actor" | "event"> & Partial<TaskEvent>;

export const EVENT_COLUMNS = 'uid, task, at, actor, event, from_status AS "from", to_status AS "to", message';

export function readState(db: Database, id: string): TaskState | undefined {
  return db.get(
    "SELECT status, assignee, lease_until AS leaseUntil, resolution, updated_at AS updatedAt FROM states WHERE id = ?",
    id,
  );
}

export function writeState(db: Database, id: string, state: TaskState): void {
  const { status, assignee, leaseUntil, resolution, updatedAt } = state;
  db.run(
    `INSERT INTO states VALUES (?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET status = excluded.status, assignee = excluded.assignee,
       lease_until = excluded.lease_until, resolution = excluded.resolution, updated_at = excluded.updated_at`,
    ...[id, status, assignee, leaseUntil, resolution, updatedAt],
  );
}

export function expiredLeases(db: Database, now: number): string[] {
  return db.column("SELECT id FROM states WHERE lease_until <= ?", now);
}

/** A time that had already passed when the task was blocked does not count, so nothing can block and reopen in a loop. */
export function endedDeferrals(db: Database, now: number): string[] {
  const sql = `SELECT id FROM states WHERE status = 'blocked' AND resolution GLOB ?
    AND unixepoch(substr(resolution, ?)) * 1000 BETWEEN updated_at AND ?`;
  return db.column(sql, `${DEFERRED}*`, DEFERRED.length + 1, now);
}

/** Appends to the history, unless an event with this `uid` is there already. */
export function recordEvent(db: Database, event: NewEvent): void {
  const { uid = randomId("e", 12), task, at = Date.now(), actor, from = null, to = null, message = null } = event;
  const added = db.run(
    "INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
    ...[uid, task, at, actor, event.event, from, to, message],
  );
  if (added === 0) return;
  db.run("UPDATE states SET updated_at = max(updated_at, ?) WHERE id = ?", at, task);
  if (event.event === "note") indexForSearch(db, task);
}

/** Oldest first. */
export function eventsOf(db: Database, id: string): TaskEvent[] {
  return db.all(`SELECT ${EVENT_COLUMNS} FROM events WHERE task = ? ORDER BY at, seq`, id);
}

/** The last to be recorded, of any task. Oldest first. */
export function latestEvents(db: Database, limit: number): TaskEvent[] {
  return db.all(
    `SELECT ${EVENT_COLUMNS} FROM (SELECT * FROM events ORDER BY seq DESC LIMIT ?) ORDER BY at, seq`,
    limit,
  );
}

export function readData(db: Database, id: string): Record<string, string> {
  return db.json("SELECT json_group_object(key, value) FROM data WHERE task = ?", id);
}

/** A new value is always dated after the one that it replaces, which a faster clock may have dated. */
export function writeData(db: Database, id: string, data: Record<string, string>, at = Date.now()): void {
  for (const [key, value] of Object.entries(data)) {
    db.run(
      `INSERT INTO data VALUES (?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET value = excluded.value, updated_at = max(excluded.updated_at, updated_at + 1)
       WHERE value <> excluded.value`,
      ...[id, key, value, at],
    );
  }
}

/** Unfinished tasks whose state came from another clone, and whose files have never been here. */
export function statesWithoutFiles(db: Database): string[] {
  return db.column(
    "SELECT id FROM states WHERE status NOT IN ('done', 'cancelled') AND id NOT IN (SELECT id FROM files)",
  );
}

/** Drops a task's state, unless something has happened to it. */
export function forgetUnusedState(db: Database, id: string): void {
  db.run("DELETE FROM states WHERE id = ? AND NOT EXISTS (SELECT 1 FROM events WHERE task = states.id)", id);
}
