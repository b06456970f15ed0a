import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { foldCase } from "../../model/text.ts";
import { connect, type SqliteConnection, type SqlValue, type Statement } from "./sqlite.ts";

export type { SqlValue };

export interface OutsideChange {
  undo(): void;
  /** Clears up after the commit. */
  keep?(): void;
}

const LOCK_WAIT_SECONDS = 60;

/** One SQLite file in WAL mode, brought up to date on opening. `migrations[n]` takes version n to n + 1. */
export class Database {
  readonly path: string;
  readonly #connection: SqliteConnection;
  readonly #statements = new Map<string, Statement>();
  /** What is tied to the open transaction, latest first. */
  #outside: OutsideChange[] | undefined;

  /** Without `migrations`, it is left at the version that it has. */
  constructor(path: string, migrations?: readonly string[]) {
    this.path = path;
    mkdirSync(dirname(path), { recursive: true });
    this.#connection = this.#explained(() => connect(path));
    try {
      // SQLite's own NOCASE knows only ASCII.
      this.#connection.function("fold_case", (value) => (typeof value === "string" ? foldCase(value) : value));
      this.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_SECONDS * 1000}; PRAGMA synchronous = FULL`);
      // On macOS a plain fsync leaves the write in the drive's cache. Elsewhere these do nothing.
      this.exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
      if (migrations) this.migrate(migrations);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  exec(sql: string): void {
    this.#explained(() => this.#connection.exec(sql));
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: SqlValue[]): number {
    return this.#explained(() => Number(this.#prepared(sql).run(...values).changes));
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#explained(() => this.#prepared(sql).all(...values) as Row[]);
  }

  /** The first row. The statement runs to its end, so it leaves no read transaction open. */
  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** The first column of the first row. */
  value<T extends SqlValue>(sql: string, ...values: SqlValue[]): T | undefined {
    return this.column<T>(sql, ...values)[0];
  }

  column<T extends SqlValue>(sql: string, ...values: SqlValue[]): T[] {
    return this.all<object>(sql, ...values).map((row) => Object.values(row)[0]);
  }

  /** Parses a query's one JSON value. For thousands of rows this is several times faster than `all`. */
  json<T>(sql: string, ...values: SqlValue[]): T {
    return JSON.parse(this.value<string>(sql, ...values) ?? "null");
  }

  /** Takes the write lock first, so what `work` reads stays true until it commits. An inner call joins the outer. */
  transaction<T>(work: () => T): T {
    if (this.#outside) return work();
    this.exec("BEGIN IMMEDIATE");
    this.#outside = [];
    try {
      const result = work();
      this.exec("COMMIT");
      quietly(this.#outside.map(({ keep }) => keep));
      return result;
    } catch (error) {
      quietly([...this.#outside.map(({ undo }) => undo), () => this.#connection.exec("ROLLBACK")]);
      throw error;
    } finally {
      this.#outside = undefined;
    }
  }

  /** For a write that must outlive this process but not this machine, and so need not wait for the disk. */
  unsynced<T>(work: () => T): T {
    if (this.#outside) return work();
    this.exec("PRAGMA synchronous = NORMAL");
    try {
      return work();
    } finally {
      this.exec("PRAGMA synchronous = FULL");
    }
  }

  /** Ties a change outside the database to the open transaction. */
  tie(change: OutsideChange): void {
    this.#outside?.unshift(change);
  }

  /** Differs once any connection, this one included, has changed anything. */
  version(): string | undefined {
    return this.value("SELECT data_version || '.' || total_changes() FROM pragma_data_version");
  }

  close(): void {
    this.#connection.close();
  }

  get formatVersion(): number {
    return this.value<number>("PRAGMA user_version") ?? 0;
  }

  migrate(migrations: readonly string[]): void {
    const pending = (): readonly string[] => {
      const version = this.formatVersion;
      if (version <= migrations.length) return migrations.slice(version);
      throw new CoppiceError("newer_version", `${this.path} was written by a newer Coppice. Upgrade to open it.`);
    };
    if (pending().length === 0) return;
    this.#enterWalMode();
    this.transaction(() => {
      for (const sql of pending()) this.exec(sql);
      this.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  #enterWalMode(): void {
    try {
      this.exec("PRAGMA journal_mode = WAL");
    } catch (error) {
      if (!hasCode(error, "busy")) throw error;
      // Another first command is making the same switch. The pragma does not wait for it, but a transaction does.
      this.exec("BEGIN IMMEDIATE; ROLLBACK; PRAGMA journal_mode = WAL");
    }
  }

  #prepared(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #explained<T>(call: () => T): T {
    try {
      return call();
    } catch (cause) {
      throw explain(cause, this.path);
    }
  }
}

function quietly(steps: ((() => void) | undefined)[]): void {
  for (const step of steps) {
    try {
      step?.();
    } catch {
      // The transaction's own outcome is the one to report. After a full disk, SQLite has rolled back already.
    }
  }
}

/** Whether SQLite threw this because the file is corrupt. */
export function isDamage(error: unknown): boolean {
  return /malformed(?! JSON)|not a database|vtable constructor failed|unsupported file format/.test(messageOf(error));
}

function explain(cause: unknown, path: string): unknown {
  const said = messageOf(cause);
  if (/database is locked/.test(said)) {
    const message = `Another process has kept ${path} locked for ${LOCK_WAIT_SECONDS} seconds. Try again when it ends.`;
    return new CoppiceError("busy", message, { cause });
  }
  if (isDamage(cause)) {
    return new CoppiceError("storage", `${path} is damaged (${said}). Run "coppice doctor --fix" to rebuild it.`, {
      cause,
    });
  }
  if (/disk is full|disk I\/O|unable to open|readonly/.test(said)) {
    const message = `Cannot write ${path} (${said}), so nothing was changed. Check free disk space and permissions.`;
    return new CoppiceError("storage", message, { cause });
  }
  return cause;
}
