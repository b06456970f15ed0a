import type { Merge } from "../../model/merge.ts";
import type { Database } from "./database.ts";
import { readMeta, writeMeta } from "./meta.ts";

/** What was merged when the attempt's work was last put on top of the target. */
export function mergesFor(db: Database, attempt: string): Merge[] {
  return readMeta(db, keyOf(attempt)) ?? [];
}

export function recordMerges(db: Database, attempt: string, merges: Merge[]): void {
  if (merges.length + mergesFor(db, attempt).length > 0) db.unsynced(() => writeMeta(db, keyOf(attempt), merges));
}

function keyOf(attempt: string): string {
  return `merges:${attempt}`;
}
