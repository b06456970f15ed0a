import { existsSync } from "node:fs";
import { createRequire } from "node:module";

export type SqlValue = string | number | null;

export interface Statement {
  run(...values: SqlValue[]): { changes: number | bigint };
  all(...values: SqlValue[]): unknown[];
}

export interface SqliteConnection {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  function(name: string, body: (value: SqlValue) => SqlValue): void;
  close(): void;
}

const PACKAGE = "@photostructure/sqlite";

/** Node's own SQLite where it is stable, and before that a package with the same API. */
export function connect(path: string): SqliteConnection {
  const { DatabaseSync } = Number.parseInt(process.versions.node, 10) >= 24 ? load("node:sqlite") : loadPackage();
  return new DatabaseSync(path);
}

const load = createRequire(import.meta.filename);

/** The package takes longer to choose its binary than most commands take to run, so the usual one is tried first. */
function loadPackage() {
  const binary = `${PACKAGE}/prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.glibc.node`;
  const path = load.resolve
    .paths(PACKAGE)
    ?.map((folder) => `${folder}/${binary}`)
    .find(existsSync);
  try {
    return load(path ?? PACKAGE);
  } catch {
    return load(PACKAGE);
  }
}
