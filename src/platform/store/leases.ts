import type { Database } from "./database.ts";
import { readMeta, writeMeta } from "./meta.ts";

/**
 * Clones' clocks differ, so `states` holds each lease's end by this clone's clock. Between clones a lease goes by
 * the end that its holder gave it, which is compared only with other ends of that claim and never with a clock.
 */
export interface LeaseNote {
  /** For a lease from another clone: the holder's end, less the end here. */
  offset?: number;
  /** For a task that is open because its lease ran out: the holder's end of that lease. */
  expired?: number;
}

/** Followed by the task's id, in `meta`. */
export const LEASE_KEY = "lease:";

export function leaseNotes(db: Database): Map<string, LeaseNote> {
  const sql = "SELECT json_group_array(json_array(substr(key, ?), json(value))) FROM meta WHERE key GLOB ?";
  return new Map(db.json<[string, LeaseNote][]>(sql, LEASE_KEY.length + 1, `${LEASE_KEY}*`));
}

export function writeLeaseNote(db: Database, id: string, note: LeaseNote): void {
  if (note.offset || note.expired !== undefined) writeMeta(db, LEASE_KEY + id, note);
  else db.run("DELETE FROM meta WHERE key = ?", LEASE_KEY + id);
}

/** Call on every change of status. `ranOutAt` is the end of the lease, if its running out is the change. */
export function endLease(db: Database, id: string, ranOutAt: number | null): void {
  const offset = readMeta<LeaseNote>(db, LEASE_KEY + id)?.offset ?? 0;
  writeLeaseNote(db, id, ranOutAt === null ? {} : { expired: ranOutAt + offset });
}
