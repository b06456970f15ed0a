import { fits, namedValues, type TreeLayout } from "./layouts.ts";
import type { StoredRow, TreePage } from "./tree-pages.ts";

/** What survives of one table or index. */
export interface Tree {
  layout: TreeLayout;
  /** The rows that its root leads to, in key order, with null where a page is lost. */
  reached: (StoredRow | null)[];
  /** The rows under each page that was cut off from it, in the same form. */
  strays: (StoredRow | null)[][];
}

export function rowsOf({ reached, strays }: Tree): StoredRow[] {
  return [reached, ...strays].flat().filter((row) => row !== null);
}

export function hasLostPage({ reached }: Tree): boolean {
  return reached.includes(null);
}

/** Gathers each tree's rows, including those under a lost page, which SQLite itself cannot reach. */
export function readTrees(pages: Map<number, TreePage>, layouts: TreeLayout[], roots: Map<string, number>): Tree[] {
  const unclaimed = new Map(pages);
  const trees = layouts.map((layout): Tree => ({ layout, reached: [null], strays: [] }));
  const known = new Map([...roots].map(([name, root]) => [name, claim(unclaimed, root)]));
  claim(unclaimed, 1);

  const children = new Set([...unclaimed.values()].flatMap(({ items }) => items));
  const tops = [...unclaimed.keys()].filter((number) => !children.has(number));
  const strays = new Map(tops.map((number) => [number, claim(unclaimed, number)]));
  for (const tree of trees) {
    const { name, root } = tree.layout;
    // If its entry in the schema is lost, it most likely starts where it does in a new database.
    const rows = known.get(name) ?? strays.get(root);
    if (!rows || !(known.has(name) || allFit(tree, rows))) continue;
    tree.reached = rows;
    if (!known.has(name)) strays.delete(root);
  }

  const broken = trees.filter(hasLostPage);
  for (const rows of strays.values()) if (rows.some(Boolean)) ownerOf(rows, broken, trees)?.strays.push(rows);
  return trees;
}

/** Takes the pages under `top`, so that none is read twice even if damage has made a loop. */
function claim(unclaimed: Map<number, TreePage>, top: number): Tree["reached"] {
  const rows: Tree["reached"] = [];
  const pending: TreePage["items"] = [top];
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    if (typeof item !== "number") rows.push(item);
    else {
      const page = unclaimed.get(item);
      unclaimed.delete(item);
      if (page) pending.push(...page.items.toReversed());
      else rows.push(null);
    }
  }
  return rows;
}

/** Rows that could be either of two trees' are left out, since in the wrong table they would do harm. */
function ownerOf(rows: Tree["reached"], broken: Tree[], trees: Tree[]): Tree | undefined {
  const first = rows.find((row) => row !== null);
  const tests: ((tree: Tree) => boolean)[] = [
    (tree) => allFit(tree, rows),
    ({ layout }) => layout.columns.length === first?.values.length,
    (tree) => first !== undefined && isIndexed(first, tree, trees),
  ];
  let possible = broken;
  for (const test of tests) {
    possible = possible.filter(test);
    if (possible.length <= 1) return possible[0];
  }
  return undefined;
}

function allFit({ layout }: Tree, rows: Tree["reached"]): boolean {
  return rows.every((row) => row === null || fits(layout, row));
}

/** Whether one of the table's indexes has an entry for this row. */
function isIndexed(row: StoredRow, { layout }: Tree, trees: Tree[]): boolean {
  const values = namedValues(layout, row);
  return indexesOf(layout, trees).some((index) => {
    const key = index.layout.columns[0]?.name ?? "";
    return rowsOf(index).some((entry) => entry.values.at(-1) === row.rowid && entry.values[0] === values[key]);
  });
}

/** The indexes that have an entry for every row of this table. */
export function indexesOf(table: TreeLayout, trees: Tree[]): Tree[] {
  return trees.filter(({ layout }) => layout.isFullIndex && layout.table === table.name);
}
