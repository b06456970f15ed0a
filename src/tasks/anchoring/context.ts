import type { TaskDetail } from "../../model/task.ts";
import { showTask } from "../read.ts";
import type { Workspace } from "../workspace.ts";
import { type LocatedAnchor, locateEach } from "./whereabouts.ts";

export interface TaskContext {
  task: TaskDetail;
  anchors: LocatedAnchor[];
}

/** A task with its anchored code as that is now in a working tree, by default the caller's. */
export async function taskContext(
  workspace: Workspace,
  reference: string,
  root = workspace.repository.checkout,
): Promise<TaskContext> {
  const task = showTask(workspace, reference);
  const located = await locateEach(workspace, new Map([[task.id, task.anchors]]), root);
  return { task, anchors: located.get(task.id) ?? [] };
}
