import { CoppiceError } from "../../model/errors.ts";
import { buildGraph } from "../../model/graph/graph.ts";
import { saidOnPurpose } from "../../model/shareable.ts";
import type { Task } from "../../model/task.ts";
import { nextStatus } from "../../model/transitions.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { withLinks } from "./listing.ts";
import { openTracker } from "./open.ts";

/** `reopen` for a task in another tracker, which has no word of its own for undoing `failed` or `blocked`. */
export async function reopenInTracker(workspace: Workspace, id: string, message: string | undefined): Promise<Task> {
  const { tracker, root } = await openTracker(workspace, id);
  const graph = buildGraph(await tracker.getTaskTree(root));
  const task = graph.nodes.get(graph.root ?? "")?.task;
  if (!task) throw new CoppiceError("usage", `${id} names no task.`);
  const status = nextStatus(task, "reopen");
  await tracker.setTaskStatus(task.id, status, message === undefined ? undefined : saidOnPurpose(message));
  return { ...withLinks(graph, task), status };
}
