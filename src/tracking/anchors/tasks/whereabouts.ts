import { statSync } from "node:fs";
import { join } from "node:path";
import { type Anchor, type AnchorLocation, isFolder, isFound } from "../../../model/anchor.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { anchorsByTask } from "../../../platform/store/queries.ts";
import { lastSighting, recordSightings, type Sighting } from "../../../platform/store/sightings.ts";
import { Locator } from "../locate.ts";
import { unlessUnreadable } from "../source.ts";
import { WorkingTree } from "../working-tree.ts";

/** Where an anchor's code is now, beside the anchor as it was made. */
export type LocatedAnchor = AnchorLocation & { anchor: Anchor };

/** Raised when following improves, so that what an earlier release found is looked for again. */
const METHOD = 2;

/** Where these tasks' anchors are now in a working tree, by default the caller's. Tasks with none are left out. */
export function locateTasks(
  workspace: Workspace,
  ids: readonly string[],
  root = workspace.repository.checkout,
): Promise<Map<string, LocatedAnchor[]>> {
  const wanted = new Set(ids);
  const anchored = [...anchorsByTask(workspace.db)].filter(([id]) => wanted.has(id));
  return locateEach(workspace, new Map(anchored), root);
}

/** Remembers what it had to search for, so that the next look costs only as much as the files that changed since. */
export async function locateEach(
  { db, repository }: Workspace,
  anchors: Map<string, Anchor[]>,
  root: string,
): Promise<Map<string, LocatedAnchor[]>> {
  const tree = new WorkingTree(root);
  const locator = new Locator(tree);
  const sightings = new Map<string, Sighting>();
  const startedAt = Date.now();
  let treeState: Promise<string> | undefined;
  // Code that was found rests on two files. Code that was not could turn up in any.
  const basisOf = async (anchor: Anchor, location: AnchorLocation): Promise<string> => {
    const paths = isFound(location) ? [anchor.path, location.path] : [anchor.path];
    const digests = paths.map((path) => unlessUnreadable(() => tree.read(path))?.digest).join();
    // A clone that lacked the original may since have fetched it.
    const isGuess = location.state !== "fresh" && !("diff" in location);
    const basis = `${METHOD},${digests},${isGuess ? historyStamp(repository) : ""}`;
    if (isFound(location) && !isFolder(location.path)) return basis;
    treeState ??= import("../tree-state.ts").then(({ treeStateOf }) => treeStateOf(tree.root, startedAt));
    return `${basis},${await treeState}`;
  };

  const search = async (anchor: Anchor): Promise<AnchorLocation> => {
    const key = JSON.stringify(anchor);
    const last = lastSighting(db, key);
    if (last && last.basis === (await basisOf(anchor, last.location))) return last.location;
    const location = await locator.follow(anchor);
    sightings.set(key, { basis: await basisOf(anchor, location), location });
    return location;
  };

  const located = new Map<string, LocatedAnchor[]>();
  for (const [id, ofTask] of anchors) {
    const locations: LocatedAnchor[] = [];
    for (const anchor of ofTask) locations.push({ ...(locator.untouched(anchor) ?? (await search(anchor))), anchor });
    located.set(id, locations);
  }
  recordSightings(db, sightings);
  return located;
}

function historyStamp({ commonDir }: Workspace["repository"]): string {
  return `${statSync(join(commonDir, "shallow"), { throwIfNoEntry: false })?.mtimeMs}`;
}
