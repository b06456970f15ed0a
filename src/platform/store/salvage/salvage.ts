import { CoppiceError } from "../../../model/errors.ts";
import { Database, type SqlValue } from "../database.ts";
import { LEASE_KEY } from "../leases.ts";
import { indexForSearch } from "../search-index.ts";
import { layoutsOf, namedValues, type TreeLayout } from "./layouts.ts";
import { lossIn, type TableLoss } from "./losses.ts";
import { readOldSchema } from "./old-schema.ts";
import { readPages } from "./pages.ts";
import { readTreePages, type StoredRow } from "./tree-pages.ts";
import { readTrees, rowsOf, type Tree } from "./trees.ts";

/** Worked out afresh. Every other table is copied, so that a new one is kept without being named here. */
const REBUILT = /^(absences|dependents|sightings|schedule|schedule_changes|search_.*|sqlite_.*)$/;
/** What these lose is read again from the task files and git. They are copied for the last text of deleted files. */
const REPLACEABLE = ["files", "texts", "meta"];

export interface Salvaged {
  losses: TableLoss[];
  /** The end of each lease, which its index keeps even where the task's state is lost. */
  leases: Map<string, number>;
}

/**
 * Makes a database at `into` from every row that survives at `path`. It has the version that the damaged one had,
 * so that opening it migrates those rows as it would have there.
 */
export function salvage(path: string, into: string, migrations: readonly string[]): Salvaged {
  const pages = readPages(path);
  const treePages = readTreePages(pages);
  const { version, roots } = readOldSchema(treePages, pages.userVersion, migrations);
  const db = new Database(into, migrations.slice(0, version));
  try {
    const trees = readTrees(treePages, layoutsOf(db), roots);
    const losses = db.transaction(() => withoutTriggers(db, () => copyTables(db, trees)));
    db.exec("DELETE FROM meta WHERE key = 'followed'");
    const leases = trees.filter(({ layout }) => layout.name === "states_by_lease").flatMap(rowsOf);
    return { losses, leases: new Map(leases.map(({ values: [until, id] }) => [String(id), Number(until)])) };
  } finally {
    db.close();
  }
}

/** The rows passed the triggers when they were written, in an order that is no longer known. */
function withoutTriggers<T>(db: Database, work: () => T): T {
  const triggers = db.all<{ name: string; sql: string }>("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'");
  for (const { name } of triggers) db.exec(`DROP TRIGGER "${name}"`);
  const result = work();
  for (const { sql } of triggers) db.exec(sql);
  return result;
}

function copyTables(db: Database, trees: Tree[]): TableLoss[] {
  const tables = trees.filter(({ layout }) => layout.name === layout.table && !REBUILT.test(layout.name));
  const losses = tables.flatMap((tree) => {
    // The rows that a migration put there are in the damaged database too.
    db.exec(`DELETE FROM "${tree.layout.name}"`);
    const isReplaceable = REPLACEABLE.includes(tree.layout.name);
    const rows = rowsOf(tree).filter(({ isWhole }) => isWhole || !isReplaceable);
    // A row whose end is lost is kept if the table allows nulls there.
    const spoiled = rows.filter((row) => !insert(db, tree.layout, row) || !row.isWhole);
    return isReplaceable ? [] : (lossIn(tree, trees, spoiled) ?? []);
  });
  mendFileIndex(db);
  // The rest of meta says that work has been done, such as reading git's state, which must now be done again.
  db.run("DELETE FROM meta WHERE key <> 'root' AND key NOT GLOB ?", `${LEASE_KEY}*`);
  return losses;
}

/** False if the table refuses the row. */
function insert(db: Database, layout: TreeLayout, row: StoredRow): boolean {
  const values: Record<string, SqlValue> = namedValues(layout, row);
  for (const { name, isGenerated } of layout.columns) if (name && isGenerated) delete values[name];
  if (layout.hasRowids && !layout.columns.some(({ isRowid }) => isRowid)) values.rowid = row.rowid;
  const names = Object.keys(values);
  const sql = `INSERT INTO "${layout.name}" ("${names.join('", "')}") VALUES (${names.map(() => "?").join(", ")})`;
  try {
    return db.run(sql, ...Object.values(values)) > 0;
  } catch (error) {
    // A full disk is not the row's fault.
    if (error instanceof CoppiceError) throw error;
    return false;
  }
}

/** A file that has lost either half of its entry is forgotten, and so is read again. */
function mendFileIndex(db: Database): void {
  db.exec(`
    DELETE FROM files WHERE n NOT IN (SELECT n FROM texts) OR NOT json_valid(depends_on);
    DELETE FROM texts WHERE n NOT IN (SELECT n FROM files);
    INSERT OR IGNORE INTO dependents SELECT value, files.id FROM files, json_each(depends_on)`);
  for (const id of db.column<string>("SELECT id FROM files")) indexForSearch(db, id);
}
