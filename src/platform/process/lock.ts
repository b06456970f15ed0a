import { existsSync } from "node:fs";
import { messageOf } from "../../model/errors.ts";
import { connect, type SqliteConnection } from "../store/sqlite.ts";

export interface Lock {
  release(): void;
}

/** Long enough for `isLocked`, in another process, to finish its look. */
const WAIT_MS = 100;

/**
 * Takes a lock that the operating system releases when this process ends, however it ends. Undefined if it is taken.
 * Node has no call for file locks, so this opens an empty database and never commits.
 */
export function takeLock(path: string): Lock | undefined {
  const connection = connect(path);
  try {
    connection.exec(`PRAGMA busy_timeout = ${WAIT_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    return { release: () => connection.close() };
  } catch (error) {
    connection.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

export function isLocked(path: string): boolean {
  let connection: SqliteConnection | undefined;
  try {
    connection = existsSync(path) ? connect(path) : undefined;
    connection?.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    if (isBusy(error) || !existsSync(path)) return isBusy(error);
    throw error;
  } finally {
    connection?.close();
  }
}

function isBusy(error: unknown): boolean {
  return messageOf(error).includes("database is locked");
}
