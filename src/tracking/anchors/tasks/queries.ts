import { type CodeLocation, isFolder, isFound } from "../../../model/anchor.ts";
import type { ListOptions } from "../../../model/requests.ts";
import type { Task } from "../../../model/task.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { listTasks } from "../../tasks/read.ts";
import { pathFrom } from "../working-tree.ts";
import { type LocatedAnchor, locateTasks } from "./whereabouts.ts";

/** A task, with those of its anchors that a query asked about. */
export interface AnchoredTask {
  task: Task;
  anchors: LocatedAnchor[];
}

/** The tasks with an anchor that passes a test. Like `listTasks`, it leaves out finished ones unless asked. */
export async function anchoredTasks(
  workspace: Workspace,
  passes: (anchor: LocatedAnchor) => boolean | Promise<boolean>,
  options: ListOptions = {},
): Promise<AnchoredTask[]> {
  const tasks = listTasks(workspace, { ...options, limit: undefined });
  const ids = tasks.map(({ id }) => id);
  const located = await locateTasks(workspace, ids);
  const found: AnchoredTask[] = [];
  for (const task of tasks) {
    const anchors: LocatedAnchor[] = [];
    for (const anchor of located.get(task.id) ?? []) if (await passes(anchor)) anchors.push(anchor);
    if (anchors.length > 0) found.push({ task, anchors });
  }
  return found.slice(0, options.limit);
}

/** The tasks whose code has changed, gone, or can no longer be told from other code. */
export function driftedTasks(workspace: Workspace): Promise<AnchoredTask[]> {
  return anchoredTasks(workspace, ({ state }) => state !== "fresh");
}

/** The tasks whose code is now in a file or folder. An anchor with no place counts for the file it was made in. */
export function tasksInFile(workspace: Workspace, path: string, options?: ListOptions): Promise<AnchoredTask[]> {
  const wanted = pathFrom(workspace.repository.checkout, workspace.cwd, path);
  const isInside = (file: string) =>
    wanted === "" || file === wanted || file.startsWith(`${wanted}/`) || (isFolder(file) && wanted.startsWith(file));
  const pathsOf = (located: LocatedAnchor) =>
    (placesOf(located).length === 0 ? [located.anchor] : placesOf(located)).map((place) => place.path);
  return anchoredTasks(workspace, (located) => pathsOf(located).some(isInside), options);
}

/** The ids of the tasks that are in a file, or that a diff touches, or both. */
export async function idsByCode(
  workspace: Workspace,
  { file, touching }: { file?: string; touching?: string },
  options: ListOptions = {},
): Promise<string[] | undefined> {
  let { ids } = options;
  const narrow = (found: AnchoredTask[]) => found.map(({ task }) => task.id);
  if (file !== undefined) ids = narrow(await tasksInFile(workspace, file, { ...options, limit: undefined }));
  if (touching !== undefined) {
    const { touchedBy } = await import("./touching.ts");
    const isTouched = await touchedBy(workspace.repository.checkout, touching);
    ids = narrow(await anchoredTasks(workspace, isTouched, { ...options, ids, limit: undefined }));
  }
  return ids;
}

/** Everywhere that an anchor's code may be. */
export function placesOf(located: LocatedAnchor): CodeLocation[] {
  return isFound(located) ? [located] : located.state === "ambiguous" ? located.candidates : [];
}
