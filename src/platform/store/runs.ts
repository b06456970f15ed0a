import type { Landing, RunRecord } from "../../model/run.ts";
import type { Patch } from "./attempts.ts";
import type { Database } from "./database.ts";

export function insertRun(db: Database, run: RunRecord): void {
  db.run("INSERT INTO runs (id, record) VALUES (?, ?)", run.id, JSON.stringify(run));
}

export function updateRun(db: Database, id: string, patch: Patch<RunRecord>): void {
  db.run("UPDATE runs SET record = json_patch(record, ?) WHERE id = ?", JSON.stringify(patch), id);
}

export function readRun(db: Database, id: string): RunRecord | null {
  return db.json("SELECT record FROM runs WHERE id = ?", id);
}

/** Those that are running, and those that died and have not been cleared up after. */
export function openRuns(db: Database): RunRecord[] {
  return db.json("SELECT json_group_array(json(record)) FROM runs WHERE ended_at IS NULL");
}

/** Newest first. An `accept` is recorded as a run too, and is left out. */
export function runsWithAgents(db: Database, limit: number): RunRecord[] {
  const sql = `SELECT record FROM runs WHERE record ->> 'hasAgents' OR id IN (SELECT record ->> '$.turn.run' FROM attempts) ORDER BY rowid DESC LIMIT ?`;
  return db.column<string>(sql, limit).map((record) => JSON.parse(record));
}

/** Takes the lock on the target, or updates the record of the run that has it. False if another run has it. */
export function recordLanding(db: Database, landing: Landing): boolean {
  const sql = `INSERT INTO landings VALUES (?, ?)
               ON CONFLICT DO UPDATE SET record = excluded.record WHERE record ->> 'run' = excluded.record ->> 'run'`;
  return db.run(sql, landing.target, JSON.stringify(landing)) > 0;
}

export function landingsUnderWay(db: Database): Landing[] {
  return db.json("SELECT json_group_array(json(record)) FROM landings");
}

export function forgetLanding(db: Database, { target, run }: Landing): void {
  db.run("DELETE FROM landings WHERE target = ? AND record ->> 'run' = ?", target, run);
}
