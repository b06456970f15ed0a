import type { Attempt, Outcome } from "../../model/attempt.ts";
import type { Database, SqlValue } from "./database.ts";

/** `null` removes a field. A field that is an object is merged. */
export type Patch<T> = { [Key in keyof T]?: T[Key] | null };

export function insertAttempt(db: Database, attempt: Attempt): void {
  db.transaction(() => {
    db.run("INSERT INTO attempts (id, record) VALUES (?, ?)", attempt.id, JSON.stringify(attempt));
    linkTasks(db, attempt.id, [attempt.task, ...attempt.tasks]);
  });
}

/** Changes only these fields, since an agent may be writing others. Returns the attempt as it now is. */
export function updateAttempt(db: Database, id: string, patch: Patch<Attempt>): Attempt {
  return db.transaction(() => {
    linkTasks(db, id, patch.tasks ?? []);
    const sql = "UPDATE attempts SET record = json_patch(record, ?) WHERE id = ? RETURNING record";
    return db.json(sql, JSON.stringify(patch), id);
  });
}

export function readAttempt(db: Database, id: string): Attempt | undefined {
  return select(db, "id = ?", id)[0];
}

/** Every attempt at this task or at a section that included it, oldest first. */
export function attemptsAt(db: Database, task: string): Attempt[] {
  return select(db, "id IN (SELECT attempt FROM attempt_tasks WHERE task = ?)", task);
}

export function attemptsSince(db: Database, time: number): Attempt[] {
  return select(db, "ended_at IS NULL OR ended_at >= ?", time);
}

/** Those that this run gave to an agent, whoever has them now. */
export function attemptsBegunIn(db: Database, run: string): Attempt[] {
  return select(db, "record ->> '$.turn.run' = ?", run);
}

/** The claims of all runs, live or dead, and the work that is parked. */
export function openAttempts(db: Database): Attempt[] {
  return select(db, "ended_at IS NULL");
}

export function openAttemptAt(db: Database, task: string): Attempt | undefined {
  const open = "ended_at IS NULL AND record ->> 'role' = 'work'";
  return select(db, `id IN (SELECT attempt FROM attempt_tasks WHERE task = ?) AND ${open}`, task)[0];
}

/** Attempts that are over or parked, but still have a branch. */
export function attemptsWithBranches(db: Database): Attempt[] {
  return select(db, "record ->> 'branch' IS NOT NULL AND (ended_at IS NOT NULL OR record ->> 'run' IS NULL)");
}

/** Work that waited for a decision has had one. Its branch stays. */
export function closeParkedAttempt(db: Database, task: string, outcome: Outcome, detail?: string): void {
  const attempt = openAttemptAt(db, task);
  if (!attempt || attempt.run || attempt.outcome) return;
  // The other tasks of a section are still in review, and the next run reopens them.
  const end = attempt.tasks.length > 1 ? { report: { status: "open" as const } } : { endedAt: Date.now() };
  updateAttempt(db, attempt.id, { outcome, detail: detail ?? null, ...end });
}

function linkTasks(db: Database, attempt: string, tasks: string[]): void {
  for (const task of tasks) db.run("INSERT OR IGNORE INTO attempt_tasks VALUES (?, ?)", task, attempt);
}

function select(db: Database, where: string, ...values: SqlValue[]): Attempt[] {
  return db
    .column<string>(`SELECT record FROM attempts WHERE ${where} ORDER BY rowid`, ...values)
    .map((record) => JSON.parse(record));
}
