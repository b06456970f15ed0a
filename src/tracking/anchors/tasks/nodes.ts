import { type Anchor, type AnchorLocation, isFound } from "../../../model/anchor.ts";
import { hasCode, messageOf } from "../../../model/errors.ts";
import { readSettings } from "../../../platform/project/settings.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { Hub } from "../hub/hub.ts";
import type { HubNode } from "../hub/node.ts";
import { isTestFile } from "../hub/related-tests.ts";
import { locateAnchors } from "../locate.ts";

/** Opens the caller's index for the length of `use`. */
export async function usingHub<T>(workspace: Workspace, use: (hub: Hub) => Promise<T>): Promise<T> {
  const coverage = () => readSettings(workspace.root).settings.coverage;
  const hub = new Hub(workspace.repository, { coverage, warn: workspace.warn });
  try {
    return await use(hub);
  } finally {
    hub.close();
  }
}

/** Adds the Hub's facts about each location's symbol, having first brought the files they rest on up to date. */
export function withNodes<T extends AnchorLocation>(
  workspace: Workspace,
  locations: T[],
): Promise<(T & { node?: HubNode })[]> {
  const paths = new Set(locations.flatMap((location) => (isFound(location) ? location.path : [])));
  return unlessDamaged(workspace, locations, async (hub) => {
    await hub.refresh((path) => paths.has(path) || isTestFile(path));
    return locations.map((location) => {
      const node = isFound(location) && hub.nodeAt(location);
      return node ? { ...location, node: hub.withFacts(node) } : location;
    });
  });
}

/** Binds new anchors to their nodes. */
export function withNodeIds(workspace: Workspace, anchors: Anchor[]): Promise<Anchor[]> {
  return unlessDamaged(workspace, anchors, async (hub) => {
    await hub.refresh((path) => anchors.some((anchor) => anchor.path === path));
    const locations = await locateAnchors(workspace.repository.checkout, anchors);
    return anchors.map((anchor, index) => {
      const location = locations[index];
      const node = location && isFound(location) && hub.nodeAt(location)?.id;
      return node ? { ...anchor, node } : anchor;
    });
  });
}

/** Anchors work without the Hub, so trouble with it is only a warning. */
async function unlessDamaged<T>(workspace: Workspace, without: T, use: (hub: Hub) => Promise<T>): Promise<T> {
  try {
    return await usingHub(workspace, use);
  } catch (error) {
    if (!hasCode(error, "storage", "newer_version", "busy")) throw error;
    workspace.warn(messageOf(error));
    return without;
  }
}
