import type { AnchorLocation } from "../../model/anchor.ts";
import type { Database } from "./database.ts";

/** What the last search for an anchor found. It holds for as long as the files that `basis` describes are unchanged. */
export interface Sighting {
  basis: string;
  location: AnchorLocation;
}

export function lastSighting(db: Database, anchor: string): Sighting | null {
  return db.json("SELECT sighting FROM sightings WHERE anchor = ?", anchor);
}

export function recordSightings(db: Database, sightings: Map<string, Sighting>): void {
  if (sightings.size === 0) return;
  db.transaction(() => {
    for (const [anchor, sighting] of sightings) {
      db.run("INSERT OR REPLACE INTO sightings VALUES (?, ?)", anchor, JSON.stringify(sighting));
    }
  });
}
