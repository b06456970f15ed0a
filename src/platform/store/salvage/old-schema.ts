import { CoppiceError } from "../../../model/errors.ts";
import { Database } from "../database.ts";
import type { TreePage } from "./tree-pages.ts";

export interface OldSchema {
  /** How many migrations the damaged database had had. */
  version: number;
  /** The first page of each table and index whose entry in the schema survives. */
  roots: Map<string, number>;
}

const ENTRY_TYPES: unknown[] = ["table", "index", "trigger", "view"];

/** Finds the schema's entries by their form, since the page that leads to them may be the one that is lost. */
export function readOldSchema(
  pages: Map<number, TreePage>,
  statedVersion: number | undefined,
  migrations: readonly string[],
): OldSchema {
  if (statedVersion !== undefined && statedVersion > migrations.length) {
    throw new CoppiceError("newer_version", "The database was written by a newer Coppice. Upgrade to repair it.");
  }
  const roots = new Map<string, number>();
  const statements = new Set<string>();
  for (const item of [...pages.values()].flatMap(({ hasRowids, items }) => (hasRowids ? items : []))) {
    if (typeof item === "number" || item.values.length !== 5) continue;
    const [type, name, , root, sql] = item.values;
    if (!ENTRY_TYPES.includes(type) || typeof name !== "string" || typeof root !== "number") continue;
    roots.set(name, root);
    if (typeof sql === "string") statements.add(sql);
  }
  return { version: statedVersion || likeliestVersion(statements, migrations), roots };
}

/** The version whose schema differs least from these statements, and of several the latest. */
function likeliestVersion(statements: Set<string>, migrations: readonly string[]): number {
  if (statements.size === 0) return migrations.length;
  const differences = migrations.map((_, index) => {
    const db = new Database(":memory:", migrations.slice(0, index + 1));
    const expected = db.column<string>("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL");
    db.close();
    const shared = expected.filter((sql) => statements.has(sql)).length;
    return expected.length + statements.size - 2 * shared;
  });
  return differences.lastIndexOf(Math.min(...differences)) + 1;
}
