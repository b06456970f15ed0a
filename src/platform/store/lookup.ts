import type { Database } from "./database.ts";

const MOST_CANDIDATES = 6;

/**
 * The tasks that a typed reference may mean, by the first of these that fits: the id, the id that the task had
 * in the tool it was imported from, or the start of an id, with or without its `t-`.
 */
export function matchingIds(db: Database, reference: string): string[] {
  const typed = reference.trim();
  const lower = typed.toLowerCase();
  const present = `health <> 'missing' LIMIT ${MOST_CANDIDATES}`;
  const startingWith = (prefix: string) =>
    db.column<string>(`SELECT id FROM files WHERE id >= ? AND id < ? AND ${present}`, prefix, `${prefix}\u{10FFFF}`);
  const searches = [
    () => db.column<string>("SELECT id FROM files WHERE id = ?", typed),
    () => db.column<string>("SELECT id FROM files WHERE id = ?", lower),
    () => withSourceId(db, typed),
    ...[typed, lower, typed.toUpperCase(), `t-${lower}`].map((prefix) => () => startingWith(prefix)),
  ];
  for (const search of typed ? searches : []) {
    const ids = search();
    if (ids.length > 0) return ids;
  }
  return [];
}

/** Plans that follow one another at a path use the same numbers, and it is the latest that a person means. */
function withSourceId(db: Database, typed: string): string[] {
  return db.column(
    `SELECT id FROM (
       SELECT id, rank() OVER (PARTITION BY source ->> 'origin' ORDER BY CAST(source ->> 'edition' AS INTEGER) DESC) AS age
       FROM files WHERE source IS NOT NULL AND lower(source ->> 'id') = lower(?) AND health <> 'missing'
     ) WHERE age = 1 LIMIT ${MOST_CANDIDATES}`,
    typed,
  );
}
