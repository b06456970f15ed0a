import { explanationOf, reportOf } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import { descendantsOf } from "../../model/graph/links.ts";
import type { ListOptions } from "../../model/requests.ts";
import { isFinished, isoTime, type ShownTask, STATUSES, type Task, type TaskDetail } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readAbsence } from "../../platform/store/absences.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { indexedContent } from "../../platform/store/file-index.ts";
import { eventsOf, readData } from "../../platform/store/state.ts";
import { selectIds, selectTasks, type TaskFilter } from "../../platform/store/task-lists.ts";
import { findTask, noticeAll, storedLinks } from "./freshness.ts";
import { followCheckout } from "./landed/follow.ts";
import { refreshSchedule } from "./schedule.ts";
import { stateOf } from "./status-change.ts";

/** By priority, then age. */
export function listTasks(workspace: Workspace, options: ListOptions = {}): Task[] {
  return selectTasks(workspace.db, listFilter(workspace, options));
}

export function readyIds(workspace: Workspace, options: ListOptions = {}): string[] {
  return selectIds(workspace.db, readyFilter(workspace, options));
}

/** Brings the index up to date for a list, and says which of its tasks the list has. */
export function listFilter(workspace: Workspace, options: ListOptions): TaskFilter {
  const statuses = options.statuses ?? STATUSES.filter((status) => options.all || !isFinished(status));
  noticeAll(workspace, statuses.some(isFinished) ? "all" : "unfinished");
  followCheckout(workspace);
  const filter = filterFor(workspace, options);
  refreshSchedule(workspace);
  return { ...filter, statuses };
}

export function readyFilter(workspace: Workspace, options: ListOptions): TaskFilter {
  return { ...listFilter(workspace, { ...options, all: false }), statuses: options.statuses, ready: true };
}

export function showTask(workspace: Workspace, reference: string): ShownTask {
  const id = findTask(workspace, reference);
  followCheckout(workspace);
  const task = detailOf(workspace, taskOf(workspace, id));
  const evidence = evidenceFor(workspace, task);
  const absent = task.status === "done" && readAbsence(workspace.db, id);
  return { ...task, ...(evidence && { evidence }), ...(absent && { absent }) };
}

/** What the last attempt has to add to the task's resolution, if that is the one that it reported. */
export function evidenceFor(
  { db }: Workspace,
  { id, resolution }: Pick<TaskDetail, "id" | "resolution">,
): string | undefined {
  if (resolution === null) return undefined;
  const last = attemptsAt(db, id).findLast(({ role }) => role === "work");
  const evidence = last && reportOf(last)?.message === resolution ? explanationOf(last) : undefined;
  return evidence && !resolution.includes(evidence) ? evidence : undefined;
}

/** Every readable task, oldest first. */
export function everyTask(workspace: Workspace): TaskDetail[] {
  noticeAll(workspace, "all");
  const tasks = selectTasks(workspace.db).sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  return tasks.map((task) => detailOf(workspace, task));
}

/** For an id that `findTask` gave. */
export function taskOf({ db }: Workspace, id: string): Task {
  const [task] = selectTasks(db, { ids: [id] });
  if (!task)
    throw new CoppiceError("not_found", `The file of ${id} has just been removed or broken. See "coppice doctor".`);
  return task;
}

export function detailOf({ db }: Workspace, task: Task): TaskDetail {
  const { description = "", anchors = [], fields = {} } = indexedContent(db, task.id) ?? {};
  const { resolution, leaseUntil } = stateOf(db, task.id);
  const events = eventsOf(db, task.id);
  return {
    ...task,
    description,
    anchors,
    resolution,
    leaseUntil: leaseUntil === null ? null : isoTime(leaseUntil),
    fields,
    data: readData(db, task.id),
    notes: events
      .filter(({ event }) => event === "note")
      .map(({ message, actor, at }) => ({ text: message ?? "", author: actor, at: isoTime(at) })),
    history: events
      .filter(({ event }) => event !== "note")
      .map(({ at, actor, event, from, to, message }) => ({ at: isoTime(at), actor, event, from, to, message })),
  };
}

export function filterFor(workspace: Workspace, options: ListOptions): TaskFilter {
  const { under, statuses, labels, kinds, assignee, priority, limit } = options;
  const below = under === undefined ? undefined : descendantsOf(storedLinks(workspace), findTask(workspace, under));
  const wanted = options.ids && new Set(options.ids);
  const ids = below?.filter((id) => wanted?.has(id) ?? true) ?? options.ids;
  return { ids, statuses, labels, kinds, assignee, priority, limit };
}
