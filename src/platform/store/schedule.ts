import type { Database } from "./database.ts";
import { readMeta, writeMeta } from "./meta.ts";

/** What the engine worked out for one unfinished task. */
export type ScheduleRow = [id: string, held: boolean, chain: number];

/** The cycles and dangling links that the engine met. Null when the links have changed since it last looked. */
export function linkProblems(db: Database): string[] | null {
  return readMeta(db, "schedule");
}

export function replaceSchedule(db: Database, slots: ScheduleRow[], problems: string[]): void {
  db.exec("DELETE FROM schedule; DELETE FROM schedule_changes");
  db.run("INSERT INTO schedule SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)", JSON.stringify(slots));
  writeMeta(db, "schedule", problems);
}

export interface ScheduleChange {
  id: string;
  /** 1 if it was unfinished when the schedule was last brought up to date. */
  scheduled: 0 | 1;
}

/** The tasks that have been added, finished, reopened or blocked since then. */
export function scheduleChanges(db: Database, limit: number): ScheduleChange[] {
  return db.all("SELECT id, id IN (SELECT id FROM schedule) AS scheduled FROM schedule_changes LIMIT ?", limit);
}

/** A task that is new to the schedule must have nothing waiting on it. */
export function amendSchedule(db: Database, finished: string[], holds: [id: string, held: boolean][]): void {
  for (const id of finished) db.run("DELETE FROM schedule WHERE id = ?", id);
  for (const [id, held] of holds) {
    db.run("INSERT INTO schedule VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET held = excluded.held", id, Number(held));
  }
  db.exec("DELETE FROM schedule_changes");
}
