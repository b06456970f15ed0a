import type { Absence } from "../../model/absence.ts";
import type { Status } from "../../model/task.ts";
import type { Database } from "./database.ts";
import { AMONG } from "./sql.ts";

/** The commit that did a task, and the branch that it landed on. */
export interface LandedWork {
  task: string;
  commit: string;
  branch: string;
}

/** Of the tasks that have this status. One that a person has reopened since its landing was finished by hand, and has none. */
export function landedWork(db: Database, status: Status, ids?: string[]): LandedWork[] {
  return db.json(
    `SELECT json_group_array(json_object('task', task, 'commit', value,
       'branch', coalesce((SELECT value FROM data WHERE task = landed.task AND key = 'branch'), 'another branch')))
     FROM data AS landed JOIN states ON id = task
     WHERE key = 'commit' AND status = ? ${ids ? `AND task ${AMONG}` : ""} AND NOT EXISTS (
       SELECT 1 FROM events WHERE task = landed.task AND event = 'reopen' AND at > landed.updated_at)`,
    status,
    ...(ids ? [JSON.stringify(ids)] : []),
  );
}

/** For the branch that is checked out. */
export function readAbsence(db: Database, id: string): Absence | null {
  return db.json("SELECT record FROM absences WHERE task = ?", id);
}

export function absentIds(db: Database): string[] {
  return db.column("SELECT task FROM absences JOIN states ON id = task WHERE status = 'done'");
}

export function absentChildrenOf(db: Database, id: string): string[] {
  return db.column("SELECT id FROM files JOIN absences ON task = id WHERE parent = ?", id);
}

export function replaceAbsences(db: Database, absences: Map<string, Absence>): void {
  const stored = new Map(
    db.json<[string, Absence][]>("SELECT json_group_array(json_array(task, json(record))) FROM absences"),
  );
  if (
    stored.size === absences.size &&
    [...absences].every(([id, each]) => JSON.stringify(each) === JSON.stringify(stored.get(id)))
  )
    return;
  db.exec("DELETE FROM absences; DELETE FROM meta WHERE key = 'schedule'");
  db.run("INSERT INTO absences SELECT value ->> 0, value -> 1 FROM json_each(?)", JSON.stringify([...absences]));
}
