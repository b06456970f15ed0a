import { readdirSync } from "node:fs";
import { join } from "node:path";
import { stampOf } from "./disk.ts";

/** What the task folder looked like when it was last listed. */
export interface Listing {
  /** The stamp of the folder and of each one under it. */
  stamps: Record<string, string>;
  /** False when a file could have come or gone without changing those stamps. */
  certain: boolean;
  /** How many task files they held. */
  count: number;
  /** Files that are skipped because another has their id. */
  duplicates: string[];
}

/** The id of the task that a file of this name holds, if it holds one. */
export function idOfFile(name: string): string | undefined {
  return /^(?!readme\.md$)([^.].*)\.md$/i.exec(name)?.[1];
}

/** Lists a folder and those under it. Of two files with one id, the shallower counts. */
export function listFolder(root: string, top: string): { listing: Listing; paths: Map<string, string> } {
  const listing: Listing = { stamps: {}, certain: true, count: 0, duplicates: [] };
  const paths = new Map<string, string>();
  const folders = [top];
  for (const folder of folders) {
    const stamp = stampOf(join(root, folder));
    listing.stamps[folder] = stamp?.value ?? "";
    if (!stamp) continue;
    listing.certain &&= stamp.settled;
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = `${folder}/${entry.name}`;
      const id = entry.isFile() && idOfFile(entry.name);
      if (entry.isDirectory() && !entry.name.startsWith(".")) folders.push(path);
      if (!id) continue;
      listing.count++;
      if (paths.has(id)) listing.duplicates.push(path);
      else paths.set(id, path);
    }
  }
  return { listing, paths };
}

/** The stamps that the listed folders have now. */
export function currentStamps(root: string, { stamps }: Listing): Listing["stamps"] {
  return Object.fromEntries(Object.keys(stamps).map((path) => [path, stampOf(join(root, path))?.value ?? ""]));
}
