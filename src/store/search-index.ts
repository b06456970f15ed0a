import type { Database } from "./database.ts";

const UNSPACED_SCRIPTS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;

/** Makes each character of a script without spaces a word, so that any run of them can be found as a phrase. */
export function searchable(text: string): string {
  return Buffer.byteLength(text) === text.length ? text : text.normalize("NFKC").replace(UNSPACED_SCRIPTS, " $& ");
}

export function indexForSearch(db: Database, id: string): void {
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
