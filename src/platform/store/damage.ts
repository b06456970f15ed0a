import { copyFileSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../model/errors.ts";
import { Database, isDamage } from "./database.ts";
import { flushFolder, replaceFile } from "./disk.ts";
import { layoutsOf } from "./salvage/layouts.ts";
import { ZEROED_TAIL_BYTES } from "./salvage/values.ts";
import { MIGRATIONS } from "./schema.ts";

/** What is wrong with the database, if anything is. It reads every page. */
export function damageIn(path: string): string | undefined {
  let db: Database | undefined;
  try {
    db = new Database(path, MIGRATIONS);
    const verdict = db.value<string>("PRAGMA integrity_check(1)");
    return verdict === "ok" ? zeroedText(db) : verdict?.split("\n").at(-1);
  } catch (error) {
    if (error instanceof Error && isDamage(error.cause)) return messageOf(error.cause);
    // The check works out each generated column from its record.
    if (messageOf(error).includes("malformed JSON")) return messageOf(error);
    throw error;
  } finally {
    db?.close();
  }
}

function zeroedText(db: Database): string | undefined {
  const zeroed = layoutsOf(db).find(({ name, table, columns }) => {
    const tests = columns
      .filter(({ type }) => type === "TEXT")
      .map(
        (column) => `substr(CAST("${column.name}" AS BLOB), -${ZEROED_TAIL_BYTES}) = zeroblob(${ZEROED_TAIL_BYTES})`,
      );
    return name === table && tests.length > 0 && db.get(`SELECT 1 FROM "${name}" WHERE ${tests.join(" OR ")} LIMIT 1`);
  });
  return zeroed && `the end of a text in ${zeroed.name} is zeroed`;
}

/** Puts a copy of `replacement` at `path`, which holds one database or the other at every moment. */
export function replaceDamaged(path: string, replacement: Database, keptAs: string): void {
  // SQLite knows an open file by its inode, and a closed connection lingers until its statements are collected.
  const copy = `${replacement.path}.copy`;
  replacement.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  replaceFile(copy, readFileSync(replacement.path));
  for (const part of ["", "-wal"]) if (existsSync(path + part)) copyFileSync(path + part, keptAs + part);
  for (const part of ["-wal", "-shm"]) rmSync(path + part, { force: true });
  renameSync(copy, path);
  flushFolder(dirname(path));
}
