import type { Database, SqlValue } from "../database.ts";
import type { StoredRow } from "./tree-pages.ts";

export interface StoredColumn {
  /** Null for an index's rowid or expression. */
  name: string | null;
  type: string;
  isGenerated: boolean;
  /** An INTEGER PRIMARY KEY, which is stored as null. */
  isRowid: boolean;
}

/** How one table or index stores its rows. */
export interface TreeLayout {
  name: string;
  /** For a table, its own name. */
  table: string;
  /** Its first page, in the database that this was read from. */
  root: number;
  hasRowids: boolean;
  /** An index with an entry for every row of its table. */
  isFullIndex: boolean;
  columns: StoredColumn[];
}

interface ColumnInfo {
  name: string;
  type: string;
  pk: number;
  hidden: number;
}

const VIRTUAL_COLUMN = 2;

export function layoutsOf(db: Database): TreeLayout[] {
  const trees = db.all<{ name: string; table: string; root: number }>(
    'SELECT name, tbl_name AS "table", rootpage AS root FROM sqlite_schema WHERE rootpage > 0',
  );
  return trees.map(({ name, table, root }) => {
    const declared = db.all<ColumnInfo>("SELECT name, type, pk, hidden FROM pragma_table_xinfo(?)", table);
    // A table without rowids is stored as an index is, with its key first.
    const indexed = db.column<string | null>("SELECT name FROM pragma_index_xinfo(?)", name);
    const hasRowids = indexed.length === 0;
    const hasOneKey = declared.filter(({ pk }) => pk > 0).length === 1;
    const stored = declared.filter(({ hidden }) => hidden !== VIRTUAL_COLUMN).map((column) => column.name);
    const columns = (hasRowids ? stored : indexed).map((columnName) => {
      const { type = "", pk = 0, hidden = 0 } = declared.find((column) => column.name === columnName) ?? {};
      const isRowid = hasRowids && hasOneKey && pk > 0 && type === "INTEGER";
      return { name: columnName, type, isGenerated: hidden > 0, isRowid };
    });
    const isFullIndex = db.value("SELECT partial FROM pragma_index_list(?) WHERE name = ?", table, name) === 0;
    return { name, table, root, hasRowids, isFullIndex, columns };
  });
}

/** Whether the row could be one of this tree's. A table's row lacks the columns that were added after it was written. */
export function fits({ name, table, hasRowids, columns }: TreeLayout, { rowid, values }: StoredRow): boolean {
  const hasRightLength = name === table ? values.length <= columns.length : values.length === columns.length;
  if (!hasRightLength || hasRowids !== (rowid !== null)) return false;
  return values.every((value, index) => {
    const { type, isRowid } = columns[index] ?? {};
    if (value === null) return true;
    return !isRowid && (type === "TEXT" ? typeof value === "string" : type !== "INTEGER" || typeof value === "number");
  });
}

/** The row's values by the names of their columns. */
export function namedValues({ columns }: TreeLayout, { rowid, values }: StoredRow): Record<string, SqlValue> {
  return Object.fromEntries(
    columns.slice(0, values.length).flatMap(({ name, isRowid }, index) => {
      return name === null ? [] : [[name, isRowid ? rowid : (values[index] ?? null)]];
    }),
  );
}
