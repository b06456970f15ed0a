import { type Anchor, isFound } from "../../../model/anchor.ts";
import { CoppiceError } from "../../../model/errors.ts";
import type { Task } from "../../../model/task.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { anchorsByTask } from "../../../platform/store/queries.ts";
import { noticeAll } from "../../tasks/freshness.ts";
import { ensureIndex, type Hub, type IndexReport, type IndexStatus } from "../hub/hub.ts";
import type { HubNode, IndexedNode } from "../hub/node.ts";
import { hasIndex } from "../hub/paths.ts";
import { pathFrom } from "../working-tree.ts";
import { usingHub } from "./nodes.ts";
import { replaceAnchors } from "./pin.ts";
import { anchoredTasks } from "./queries.ts";
import { type LocatedAnchor, locateEach } from "./whereabouts.ts";

export interface AnchorBinding {
  bound: { task: string; anchor: Anchor; node: string }[];
  alreadyBound: number;
  unbound: { task: string; anchor: Anchor; reason: string }[];
}

const MOST_CANDIDATES = 10;

/** Builds the index, or brings it up to date. */
export function indexSymbols(workspace: Workspace): Promise<IndexReport> {
  ensureIndex(workspace.repository);
  return usingHub(workspace, (hub) => hub.refresh());
}

/** Null without an index. */
export async function hubStatus(workspace: Workspace): Promise<IndexStatus | null> {
  return hasIndex(workspace.repository) ? usingHub(workspace, (hub) => hub.status()) : null;
}

/** A node by its id, `PATH#Symbol` or name, with the unfinished tasks anchored to it or in it. */
export function showNode(workspace: Workspace, reference: string): Promise<HubNode & { tasks: Task[] }> {
  return usingHub(workspace, async (hub) => {
    await hub.refresh();
    const [, typedPath, name = reference] = /^(?!node:)(.+?)#(.+)$/.exec(reference) ?? [];
    const path = typedPath && pathFrom(workspace.repository.checkout, workspace.cwd, typedPath);
    const nodes = hub.nodesNamed(name.trim(), path);
    if (nodes.length > 1) {
      const choices = nodes.slice(0, MOST_CANDIDATES).map(({ id }) => `\n  ${id}`);
      throw new CoppiceError(
        "ambiguous",
        `${nodes.length} symbols match "${reference}". Give an id:${choices.join("")}`,
      );
    }
    const node = nodes[0] ?? (await successorOf(workspace, hub, reference));
    if (!node)
      throw new CoppiceError("not_found", `No symbol matches "${reference}". Give its id, PATH#Symbol or name.`);
    const anchored = await anchoredTasks(
      workspace,
      (now) => isFound(now) && now.path === node.path && now.startLine >= node.startLine && now.endLine <= node.endLine,
    );
    return { ...hub.withFacts(node), tasks: anchored.map(({ task }) => task) };
  });
}

/** An id that an anchor is bound to outlives a rename or a move, because the anchor follows the code. */
async function successorOf(workspace: Workspace, hub: Hub, id: string): Promise<IndexedNode | undefined> {
  noticeAll(workspace);
  const bound = [...anchorsByTask(workspace.db).values()].flat().filter(({ node }) => node === id);
  const located = await locateEach(workspace, new Map([[id, bound]]), workspace.repository.checkout);
  const found = located.get(id)?.find((location) => isFound(location));
  return found && hub.nodeAt(found);
}

/** Binds each unfinished task's anchors to the nodes that their code is in now. The anchors stay as they were. */
export async function migrateAnchors(workspace: Workspace): Promise<AnchorBinding> {
  await indexSymbols(workspace);
  const migration: AnchorBinding = { bound: [], alreadyBound: 0, unbound: [] };
  const anchored = await anchoredTasks(workspace, () => true);
  await usingHub(workspace, async (hub) => {
    for (const { task, anchors } of anchored) {
      const replacements: [Anchor, Anchor][] = [];
      for (const located of anchors) {
        const { anchor } = located;
        const node = isFound(located) && hub.nodeAt(located)?.id;
        if (!node) migration.unbound.push({ task: task.id, anchor, reason: whyUnbound(located) });
        else if (node === anchor.node) migration.alreadyBound++;
        else {
          replacements.push([anchor, { ...anchor, node }]);
          migration.bound.push({ task: task.id, anchor, node });
        }
      }
      if (replacements.length > 0) replaceAnchors(workspace, task.id, replacements);
    }
  });
  return migration;
}

function whyUnbound(located: LocatedAnchor): string {
  if (located.state === "gone") return located.error ?? "its code is gone";
  if (located.state === "ambiguous") return "its code could be in several places";
  return located.symbol === null ? "it is not on a symbol" : "its file is ignored by git, or does not parse";
}
