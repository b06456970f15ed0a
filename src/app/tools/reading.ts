import { NATIVE } from "../../model/attempt.ts";
import { type Caller, localPath } from "../../model/caller.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { ListOptions } from "../../model/requests.ts";
import { oneLine, plural } from "../../model/text.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readAttempt } from "../../platform/store/attempts.ts";
import { selectIds } from "../../platform/store/task-lists.ts";
import { taskContext } from "../../tracking/anchors/tasks/context.ts";
import { taskLine } from "../../tracking/anchors/tasks/current-file.ts";
import { tasksInFile } from "../../tracking/anchors/tasks/queries.ts";
import { listFilter, readyFilter, taskOf } from "../../tracking/tasks/read.ts";
import { searchFilter } from "../../tracking/tasks/search.ts";
import type { Context } from "../operations/operation.ts";
import { pageOfList, pageOfText } from "./answer.ts";
import type { ToolInput } from "./definitions.ts";
import { focusOf, isNowhere, ownTask } from "./focus.ts";
import { taskText } from "./task-text.ts";

const EVERYWHERE = [".", "./", "*"];

export async function listTasksTool({ workspace, caller }: Context, input: ToolInput<"list_tasks">): Promise<string> {
  const { status, parent_id: under, query } = input;
  const statuses = status === undefined || status === "ready" || status === "all" ? undefined : [status];
  const options: ListOptions = { under, statuses, all: status === "all" };
  const file = await fileToList(workspace, caller, input);
  const inFile = file === undefined ? undefined : await tasksInFile(workspace, file, options);
  const anchors = new Map(inFile?.map(({ task, anchors }) => [task.id, anchors]));
  if (inFile) options.ids = [...anchors.keys()];

  let ids = selectIds(workspace.db, (status === "ready" ? readyFilter : listFilter)(workspace, options));
  if (query !== undefined) ids = selectIds(workspace.db, searchFilter(workspace, query, { ids }));
  // In a run the file may be a new one, in a worktree on another machine.
  if (file !== undefined && ids.length === 0 && caller.attempt === undefined && isNowhere(workspace, file)) {
    return `There is no file or folder ${oneLine(file)}, and no task matches. Give a path from the repository's root, or "." for all tasks.`;
  }
  const scope = file === undefined ? "" : ` in ${oneLine(file)} (file_path "." lists all)`;
  const lines = pageOfList(ids, input.page, (page) =>
    page.map((id) => taskLine(taskOf(workspace, id), anchors.get(id))),
  );
  return ids.length === 0 ? `No tasks match${scope}.` : `${plural(ids.length, "task")}${scope}:\n${lines}`;
}

export async function getTaskTool({ workspace, caller }: Context, input: ToolInput<"get_task">): Promise<string> {
  const reference = taskMeant(workspace, caller, input.task_id);
  const source = outsideSource(workspace, caller, reference);
  if (source) return `${reference} is kept in ${source}. Your prompt has all that is known of it.`;
  return pageOfText(taskText(await taskContext(workspace, reference)), input.page);
}

export function taskMeant(workspace: Workspace, caller: Caller, given: string | undefined): string {
  const reference = given ?? ownTask(workspace, caller);
  if (reference === undefined)
    throw new CoppiceError("usage", "You hold no task, so give task_id. list_tasks shows ids.");
  return reference.trim();
}

/** The tracker that holds this task, if it is the caller's and only the run can reach it. */
export function outsideSource({ db }: Workspace, caller: Caller, reference: string): string | undefined {
  const attempt = caller.attempt === undefined ? undefined : readAttempt(db, caller.attempt);
  const isOwn = attempt && [attempt.task, ...attempt.tasks].includes(reference.trim());
  return isOwn && attempt.source !== NATIVE ? attempt.source : undefined;
}

/** A search or a parent says where to look, so the current file is the default only without them. */
async function fileToList(
  workspace: Workspace,
  caller: Caller,
  input: ToolInput<"list_tasks">,
): Promise<string | undefined> {
  const { file_path: given, query, parent_id } = input;
  if (given === undefined) return (query ?? parent_id) ? undefined : (await focusOf(workspace, caller))?.file;
  return EVERYWHERE.includes(given.trim()) || given === caller.checkout ? undefined : localPath(caller, given.trim());
}
