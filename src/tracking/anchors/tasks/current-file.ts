import { type Anchor, isFound } from "../../../model/anchor.ts";
import { DEFAULT_PRIORITY, isFinished, type Task } from "../../../model/task.ts";
import { oneLine } from "../../../model/text.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { pathFrom } from "../working-tree.ts";
import { tasksInFile } from "./queries.ts";
import { type LocatedAnchor, locateEach } from "./whereabouts.ts";

const MOST_TASKS = 10;

/** The code that an agent is working on. `anchors` are its task's, and are absent if the file is only its last. */
export interface Focus {
  file: string;
  anchors?: Anchor[];
}

/** Those of these anchors that can still be found, and the file that the first is now in. */
export async function focusOn(workspace: Workspace, anchors: Anchor[]): Promise<Focus | undefined> {
  const located = await locateEach(workspace, new Map([["", anchors]]), workspace.repository.checkout);
  const found = [...located.values()].flat().flatMap((each) => (isFound(each) ? [each] : []));
  return found[0] && { file: found[0].path, anchors: found.map(({ anchor }) => anchor) };
}

/** The unfinished tasks in a file, most urgent first. Empty if it has none. */
export async function activeTasks(workspace: Workspace, path: string): Promise<string> {
  const found = await tasksInFile(workspace, path);
  if (found.length === 0) return "";
  const lines = found.slice(0, MOST_TASKS).map(({ task, anchors }) => taskLine(task, anchors));
  const more = found.length > MOST_TASKS ? [`and ${found.length - MOST_TASKS} more; list_tasks has them all.`] : [];
  const file = pathFrom(workspace.repository.checkout, workspace.cwd, path) || ".";
  return [`Current file: ${oneLine(file)}`, "ACTIVE TASKS (Current File):", ...lines, ...more].join("\n");
}

/** Such as `- [ ] Refactor error handling (ID: t-4k9x2mq7) [drifted]`. Only what is unusual is marked. */
export function taskLine({ id, title, status, kind, priority }: Task, anchors: LocatedAnchor[] = []): string {
  const marks = new Set([
    status !== "open" && status !== "done" && status,
    (kind === "draft" || kind === "project") && kind,
    priority < DEFAULT_PRIORITY && `P${priority}`,
    ...anchors.map(({ state }) => state !== "fresh" && (state === "gone" ? "code gone" : state)),
  ]);
  const marked = [...marks].filter(Boolean).join(", ");
  return oneLine(`- [${isFinished(status) ? "x" : " "}] ${title} (ID: ${id})${marked && ` [${marked}]`}`);
}
