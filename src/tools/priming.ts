import { pathFrom } from "../anchors/working-tree.ts";
import { oneLine } from "../model/text.ts";
import { tasksInFile } from "../tasks/anchoring/queries.ts";
import type { Workspace } from "../tasks/workspace.ts";
import { taskLine } from "./task-text.ts";

/** An agent is given this unasked, in every conversation, so it stays short. */
export const PRIMER = `This repository keeps its tasks in Coppice, anchored to the code they concern. Use its tools, or these commands:
- list_tasks (coppice ready): what there is to do
- claim_task (coppice claim [ID]), then get_task (coppice context ID): take a task, and read it with its code
- add_task (coppice add TITLE --at PATH:LINE): record other work that you find, in place of a TODO comment
- complete_task (coppice done ID -m TEXT): finish it, saying what you did
A task marked [drifted] was written before its code changed, so check that it still applies.`;

const MOST_TASKS = 10;

/** The unfinished tasks in a file, most urgent first. Empty if it has none. */
export async function activeTasks(workspace: Workspace, path: string): Promise<string> {
  const found = await tasksInFile(workspace, path);
  if (found.length === 0) return "";
  const lines = found.slice(0, MOST_TASKS).map(({ task, anchors }) => taskLine(task, anchors));
  const more = found.length > MOST_TASKS ? [`and ${found.length - MOST_TASKS} more; list_tasks has them all.`] : [];
  const file = pathFrom(workspace.repository.checkout, workspace.cwd, path) || ".";
  return [`Current file: ${oneLine(file)}`, "ACTIVE TASKS (Current File):", ...lines, ...more].join("\n");
}
