import { existsSync, renameSync } from "node:fs";
import { messageOf } from "../../model/errors.ts";
import { Database, isDamage } from "./database.ts";
import { MIGRATIONS } from "./schema.ts";

/** What cannot be worked out again from the task files. */
const STATE_TABLES = [
  "states",
  "events",
  "data",
  "runs",
  "attempts",
  "attempt_tasks",
  "processes",
  "landings",
  "sessions",
];

/** What is wrong with the database, if anything is. It reads every page. */
export function damageIn(path: string): string | undefined {
  let db: Database | undefined;
  try {
    db = new Database(path, MIGRATIONS);
    const verdict = db.value<string>("PRAGMA integrity_check(1)");
    return verdict === "ok" ? undefined : verdict?.split("\n").at(-1);
  } catch (error) {
    if (error instanceof Error && isDamage(error.cause)) return messageOf(error.cause);
    throw error;
  } finally {
    db?.close();
  }
}

/** Moves a damaged database to `keptAs`, and starts a new one with whatever state can still be read from it. */
export function replaceDamaged(path: string, keptAs: string): void {
  for (const part of ["", "-wal", "-shm"]) if (existsSync(path + part)) renameSync(path + part, keptAs + part);
  const db = new Database(path, MIGRATIONS);
  try {
    salvage(() => db.run("ATTACH ? AS damaged", keptAs));
    salvage(() => db.exec("INSERT INTO main.meta SELECT * FROM damaged.meta WHERE key = 'root'"));
    for (const table of STATE_TABLES) {
      const columns = db.column<string>("SELECT name FROM pragma_table_info(?, 'main')", table).join(", ");
      salvage(() =>
        db.exec(`INSERT OR IGNORE INTO main.${table} (${columns}) SELECT ${columns} FROM damaged.${table}`),
      );
    }
  } finally {
    db.close();
  }
}

function salvage(copy: () => void): void {
  try {
    copy();
  } catch {
    // What cannot be read is rebuilt from git, and the damaged file is kept for anything else.
  }
}
