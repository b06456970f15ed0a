import type { Database } from "./database.ts";

const UNSPACED_SCRIPTS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;

/** Makes each character of a script without spaces a word, so that any run of them can be found as a phrase. */
function searchable(text: string): string {
  return Buffer.byteLength(text) === text.length ? text : text.normalize("NFKC").replace(UNSPACED_SCRIPTS, " $& ");
}

const postponed = new WeakMap<Database, Set<string>>();

/** FTS5 writes a segment whenever other statements come between its own, so many tasks are best indexed together. */
export function indexingForSearchAfter<T>(db: Database, work: () => T): T {
  const ids = new Set<string>();
  postponed.set(db, ids);
  let result: T;
  try {
    result = work();
  } finally {
    postponed.delete(db);
  }
  for (const id of ids) indexForSearch(db, id);
  return result;
}

export function indexForSearch(db: Database, id: string): void {
  if (postponed.get(db)?.add(id)) return;
  const row = db.get<{ n: number; title: string; body: string; notes: string }>(
    `SELECT n, title, concat_ws(' ', description, labels, source ->> 'id') AS body,
       coalesce((SELECT group_concat(message, ' ') FROM events WHERE task = id AND event = 'note'), '') AS notes
     FROM files JOIN texts USING (n) WHERE id = ?`,
    id,
  );
  if (!row) return;
  db.run(
    "INSERT OR REPLACE INTO search (rowid, title, body, notes) VALUES (?, ?, ?, ?)",
    ...[row.n, searchable(row.title), searchable(row.body), searchable(row.notes)],
  );
}

/**
 * Matches every word by its stem, or the start of a stem. The user's quotes make a phrase, and nothing else that they
 * type is read as FTS5's syntax.
 */
export function searchQuery(text: string): string {
  const terms = text.match(/"[^"]+"|[^\s"]+/g) ?? [];
  const quoted = (term: string) => `"${searchable(term).replace(/["\0]/g, " ")}"`;
  return terms.map((term) => (term.startsWith('"') ? quoted(term) : `${quoted(term)}*`)).join(" ") || '""';
}

export function hasMatch(db: Database, text: string): boolean {
  return db.get("SELECT 1 FROM search WHERE search MATCH ? LIMIT 1", searchQuery(text)) !== undefined;
}
