import type { SqlValue } from "../database.ts";
import { namedValues } from "./layouts.ts";
import type { StoredRow } from "./tree-pages.ts";
import { hasLostPage, indexesOf, rowsOf, type Tree } from "./trees.ts";

/** What a table held that could not be read. */
export interface TableLoss {
  table: string;
  /** Whatever is still known of each row that is lost or cut short, by column. */
  rows: Record<string, SqlValue>[];
  /** Whether rows may be lost of which there is no trace. */
  isUncounted: boolean;
  /** The first and last value that such rows could have in the key's first column. Null is no bound. */
  gaps: { column: string; from: string | null; to: string | null }[];
}

/** `spoiled` are the rows that were found, but could not be copied whole. */
export function lossIn(tree: Tree, trees: Tree[], spoiled: StoredRow[]): TableLoss | undefined {
  const { layout } = tree;
  const rows = spoiled.map((row) => namedValues(layout, row));
  let isUncounted = hasLostPage(tree);
  if (isUncounted && layout.hasRowids) {
    const indexes = indexesOf(layout, trees);
    const index = indexes.find((each) => !hasLostPage(each)) ?? indexes[0];
    const found = new Set<unknown>(rowsOf(tree).map(({ rowid }) => rowid));
    for (const entry of index ? rowsOf(index) : []) {
      if (index && !found.has(entry.values.at(-1))) rows.push(namedValues(index.layout, entry));
    }
    isUncounted = !index || hasLostPage(index);
  }
  if (rows.length === 0 && !isUncounted) return undefined;
  return { table: layout.name, rows, isUncounted, gaps: isUncounted && !layout.hasRowids ? gapsIn(tree) : [] };
}

/** A table without rowids is in key order, so what is lost lay between the stretches that survive. */
function gapsIn({ layout, reached, strays }: Tree): TableLoss["gaps"] {
  const stretches: { first: string; last: string }[] = [];
  for (const rows of [reached, ...strays]) {
    for (const [index, row] of rows.entries()) {
      if (!row) continue;
      const key = String(row.values[0]);
      const current = rows[index - 1] && stretches.at(-1);
      if (current) current.last = key;
      else stretches.push({ first: key, last: key });
    }
  }
  const order = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
  stretches.sort((a, b) => order(a.first, b.first) || order(a.last, b.last));

  // A lost page with pages under it held only the rows between theirs.
  const isEdgeLost = (edge: 0 | -1): boolean =>
    strays.length === 0 ? !reached.at(edge) : strays.some((rows) => !rows.at(edge));
  const ends = [null, ...stretches.map(({ last }) => last)];
  const column = layout.columns[0]?.name ?? "";
  return ends
    .map((from, index) => ({ column, from, to: stretches[index]?.first ?? null }))
    .filter(({ from, to }) => (from !== null || isEdgeLost(0)) && (to !== null || isEdgeLost(-1)));
}
