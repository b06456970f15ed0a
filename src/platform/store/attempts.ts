import { type Attempt, NATIVE } from "../../model/attempt.ts";
import { type AttemptState, type Ending, holderOf, isWaiting, NEXT_STATES } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { Database, SqlValue } from "./database.ts";

/** `null` removes a field. A field that is an object is merged. */
export type Patch<T> = {
  [Key in keyof T]?: (NonNullable<T[Key]> extends unknown[] ? T[Key] : Patch<T[Key]>) | null;
};

/** All of an attempt that is not its state. */
export type AttemptFacts = Omit<Attempt, "id" | "state" | "endedAt">;

/** The database refuses a second open attempt to do a task. */
export function insertAttempt(db: Database, attempt: Attempt): void {
  db.transaction(() => {
    db.run("INSERT INTO attempts (id, record) VALUES (?, ?)", attempt.id, JSON.stringify(attempt));
    linkTasks(db, attempt.id, [attempt.task, ...attempt.tasks]);
  });
}

/** Changes only these fields, since an agent may be writing others. Returns the attempt as it now is. */
export function updateAttempt(db: Database, id: string, patch: Patch<AttemptFacts>): Attempt {
  return db.transaction(() => {
    linkTasks(db, id, patch.tasks ?? []);
    const sql = "UPDATE attempts SET record = json_patch(record, ?) WHERE id = ? RETURNING record";
    return db.json(sql, JSON.stringify(patch), id);
  });
}

/**
 * The one place where an attempt's state changes: by the table, and only from the state in which the caller saw it.
 * Undefined if someone else has changed that meanwhile.
 */
export function moveAttempt(db: Database, seen: Attempt, state: AttemptState): Attempt | undefined {
  const from = seen.state.name;
  if (!NEXT_STATES[from].includes(state.name)) throw new Error(`An attempt cannot go from ${from} to ${state.name}.`);
  const moved = db.transaction(() =>
    db.json<Attempt | null>(
      `UPDATE attempts SET record = json_patch(json_set(record, '$.state', json(?)), ?)
       WHERE id = ? AND record ->> '$.state.name' = ? AND record ->> '$.state.run' IS ? RETURNING record`,
      JSON.stringify(state),
      JSON.stringify(state.name === "ended" ? { endedAt: Date.now() } : {}),
      ...[seen.id, from, holderOf(seen) ?? null],
    ),
  );
  return moved ?? undefined;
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

/** How long the agent took in the latest attempts that began a task and made some work. */
export function latestTurns(db: Database, limit: number): { task: string; ms: number }[] {
  return db.all(
    `SELECT record ->> 'task' AS task, (record ->> '$.turn.to') - (record ->> '$.turn.from') AS ms
     FROM (SELECT record FROM attempts ORDER BY rowid DESC LIMIT ?)
     WHERE record ->> 'role' = 'work' AND record ->> 'number' = 1 AND record ->> '$.work.commit' IS NOT NULL AND ms >= 0`,
    limit,
  );
}

/** The claims of all runs, live or dead, and the work that waits. */
export function openAttempts(db: Database): Attempt[] {
  return select(db, "ended_at IS NULL");
}

export function openAttemptAt(db: Database, task: string): Attempt | undefined {
  const open = "ended_at IS NULL AND record ->> 'role' = 'work'";
  return select(db, `id IN (SELECT attempt FROM attempt_tasks WHERE task = ?) AND ${open}`, task)[0];
}

/** The latest attempt to do each task of another tracker. */
export function lastAttemptsElsewhere(db: Database): Attempt[] {
  const theirs = "record ->> 'source' != ? AND record ->> 'role' = 'work'";
  return select(db, `rowid IN (SELECT max(rowid) FROM attempts WHERE ${theirs} GROUP BY record ->> 'task')`, NATIVE);
}

/** Attempts that no run has, and whose work is still held. */
export function attemptsWithWork(db: Database): Attempt[] {
  return select(db, "record ->> '$.work.branch' IS NOT NULL AND record ->> '$.state.run' IS NULL");
}

/** The task has left review, so work that waited there is not to land. Its branch stays. */
export function endWaitingAttempt(db: Database, task: string, ending: Ending): void {
  const attempt = openAttemptAt(db, task);
  if (!attempt || !isWaiting(attempt.state)) return;
  // The other tasks of a section are still in review, and the next run reopens them.
  if (attempt.tasks.length > 1) moveAttempt(db, attempt, { name: "reporting", ending, report: { status: "open" } });
  else moveAttempt(db, attempt, { name: "ended", ending });
}

function linkTasks(db: Database, attempt: string, tasks: string[]): void {
  for (const task of tasks) db.run("INSERT OR IGNORE INTO attempt_tasks VALUES (?, ?)", task, attempt);
}

function select(db: Database, where: string, ...values: SqlValue[]): Attempt[] {
  return db
    .column<string>(`SELECT record FROM attempts WHERE ${where} ORDER BY rowid`, ...values)
    .map((record) => JSON.parse(record));
}

/** The attempt on whose behalf an agent is calling. Refuses one whose turn is over. */
export function attemptUnderWay(db: Database, id: string): Attempt {
  const attempt = readAttempt(db, id);
  if (attempt?.state.name === "working") return attempt;
  throw new CoppiceError("stale", "This attempt is over, so it can change nothing more. Stop here.");
}
