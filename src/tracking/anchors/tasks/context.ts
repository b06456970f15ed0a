import type { ShownTask } from "../../../model/task.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { showTask } from "../../tasks/read.ts";
import type { HubNode } from "../hub/node.ts";
import { hasIndex } from "../hub/paths.ts";
import { type LocatedAnchor, locateEach } from "./whereabouts.ts";

export interface TaskContext {
  task: ShownTask;
  /** `node` is what the Hub knows of the symbol, where the working tree has an index. */
  anchors: (LocatedAnchor & { node?: HubNode })[];
}

/** A task with its anchored code as that is now in a working tree, by default the caller's. */
export async function taskContext(
  workspace: Workspace,
  reference: string,
  root = workspace.repository.checkout,
): Promise<TaskContext> {
  const { task, anchors } = await locateTask(workspace, reference, root);
  const indexed = anchors.length > 0 && root === workspace.repository.checkout && hasIndex(workspace.repository);
  return { task, anchors: indexed ? await (await import("./nodes.ts")).withNodes(workspace, anchors) : anchors };
}

/** The same without the Hub. */
export async function locateTask(
  workspace: Workspace,
  reference: string,
  root = workspace.repository.checkout,
): Promise<TaskContext> {
  const task = showTask(workspace, reference);
  const located = await locateEach(workspace, new Map([[task.id, task.anchors]]), root);
  return { task, anchors: located.get(task.id) ?? [] };
}
