import type { Database } from "./database.ts";
import { completionsOf } from "./word-endings.ts";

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
 * Matches every word by its stem, or as the start of a longer one. The user's quotes make a phrase, and nothing else
 * that they type is read as FTS5's syntax.
 */
export function searchQuery(text: string): string {
  const terms = (text.match(/"[^"]+"|[^\s"]+/g) ?? []).filter((term) => /[\p{L}\p{N}\p{So}]/u.test(term));
  return terms.map((term) => (term.startsWith('"') ? quoted(term) : startingWith(term))).join(" AND ") || '""';
}

function startingWith(start: string): string {
  // The stemmer makes "kei" of "key", which is not how "keyboard" starts. Of "keye" it makes "key".
  const starts = /y$/i.test(start) ? [start, `${start}e`] : [start];
  return `(${[...starts.map((each) => `${quoted(each)}*`), ...completionsOf(start).map(quoted)].join(" OR ")})`;
}

function quoted(term: string): string {
  return `"${searchable(term).replace(/["\0]/g, " ")}"`;
}

const SHORTEST_PART = 3;
const MOST_PARTS = 20;

/** The tasks that have all these anywhere, even inside a word. It reads every task, so it is for when the index has none. */
export function idsContaining(db: Database, text: string): string[] {
  const parts = text.trim().split(/\s+/);
  if (/["\0]/.test(text) || parts.length > MOST_PARTS || parts.every(({ length }) => length < SHORTEST_PART)) return [];
  const clauses = parts.map((_, index) => {
    const has = `LIKE ?${index + 1} ESCAPE '!'`;
    return `(title ${has} OR description ${has} OR labels ${has}
             OR id IN (SELECT task FROM events WHERE event = 'note' AND message ${has}))`;
  });
  const patterns = parts.map((part) => `%${part.slice(0, 1000).replace(/[!%_]/g, "!$&")}%`);
  return db.column(`SELECT id FROM files JOIN texts USING (n) WHERE ${clauses.join(" AND ")}`, ...patterns);
}

export function hasMatch(db: Database, text: string): boolean {
  return db.get("SELECT 1 FROM search WHERE search MATCH ? LIMIT 1", searchQuery(text)) !== undefined;
}
