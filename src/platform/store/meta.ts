import type { Database } from "./database.ts";

/** Small facts about the store itself, kept as JSON. */
export function readMeta<T>(db: Database, key: string): T | null {
  return db.json<T | null>("SELECT value FROM meta WHERE key = ?", key);
}

export function writeMeta(db: Database, key: string, value: unknown): void {
  db.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, JSON.stringify(value));
}
