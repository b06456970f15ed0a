import { isDeepStrictEqual } from "node:util";
import type { OpenPullRequest } from "../../model/delivery.ts";
import type { Database } from "./database.ts";
import { readMeta, writeMeta } from "./meta.ts";

const KEY = "pull requests";

/** Those that runs here have seen open, oldest first. GitHub has the truth; this is for showing them without asking it. */
export function knownPullRequests(db: Database): OpenPullRequest[] {
  return readMeta(db, KEY) ?? [];
}

export function savePullRequest(db: Database, pull: OpenPullRequest): void {
  db.transaction(() => {
    const known = knownPullRequests(db);
    const index = known.findIndex(({ url }) => url === pull.url);
    if (!isDeepStrictEqual(known[index], pull))
      writeMeta(db, KEY, index < 0 ? [...known, pull] : known.with(index, pull));
  });
}

export function forgetPullRequest(db: Database, url: string): void {
  db.transaction(() =>
    writeMeta(
      db,
      KEY,
      knownPullRequests(db).filter((pull) => pull.url !== url),
    ),
  );
}
