import { chainsWaiting } from "../graph/chains.ts";
import { describeDeadlock } from "../graph/cycles.ts";
import type { Graph } from "../graph/graph.ts";
import { descendantsOf } from "../graph/links.ts";
import { rank, readyIn } from "../graph/readiness.ts";
import { CoppiceError } from "../model/errors.ts";
import { isFinished, isoTime, type Kind, STATUSES, type Status, type Task, type TaskDetail } from "../model/task.ts";
import { indexedContent } from "../store/file-index.ts";
import { selectTasks, type TaskFilter, tasksById } from "../store/queries.ts";
import { eventsOf, readData } from "../store/state.ts";
import { findTask, noticeAll, storedLinks } from "./freshness.ts";
import { remainingWork } from "./snapshots.ts";
import { stateOf } from "./status-change.ts";
import type { Workspace } from "./workspace.ts";

export interface ListOptions {
  /** Finished tasks are left out unless this or `all` asks for them. */
  statuses?: Status[];
  all?: boolean;
  /** Only this task's descendants, at any depth. */
  under?: string;
  /** A task must have every one of these. */
  labels?: string[];
  kinds?: Kind[];
  assignee?: string;
  priority?: number;
  /** Only these tasks, by their whole ids. */
  ids?: string[];
  limit?: number;
}

/** By priority, then age. */
export function listTasks(workspace: Workspace, options: ListOptions = {}): Task[] {
  const statuses = options.statuses ?? STATUSES.filter((status) => options.all || !isFinished(status));
  noticeAll(workspace, statuses.some(isFinished) ? "all" : "unfinished");
  warnOfKnots(workspace, remainingWork(workspace));
  return selectTasks(workspace.db, { ...filterFor(workspace, options), statuses }).slice(0, options.limit);
}

/** What can be started now, best first. */
export function readyTasks(workspace: Workspace, options: ListOptions = {}): Task[] {
  return tasksById(workspace.db, readyIds(workspace, options).slice(0, options.limit));
}

export function readyIds(workspace: Workspace, options: ListOptions = {}): string[] {
  noticeAll(workspace);
  const graph = remainingWork(workspace);
  const ready = rank(readyIn(graph), warnOfKnots(workspace, graph)).map((task) => task.id);
  const filter = filterFor(workspace, options);
  if (Object.values(filter).every((value) => value === undefined)) return ready;
  const matching = new Set(selectTasks(workspace.db, { ...filter, ids: filter.ids ?? ready }).map((task) => task.id));
  return ready.filter((id) => matching.has(id));
}

export function showTask(workspace: Workspace, reference: string): TaskDetail {
  return detailOf(workspace, taskOf(workspace, findTask(workspace, reference)));
}

/** Every readable task, oldest first. */
export function* exportTasks(workspace: Workspace): Generator<TaskDetail> {
  noticeAll(workspace, "all");
  const tasks = selectTasks(workspace.db).sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  for (const task of tasks) yield detailOf(workspace, task);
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
  const { under, statuses, labels, kinds, assignee, priority } = options;
  const below = under === undefined ? undefined : descendantsOf(storedLinks(workspace), findTask(workspace, under));
  const wanted = options.ids && new Set(options.ids);
  const ids = below?.filter((id) => wanted?.has(id) ?? true) ?? options.ids;
  return { ids, statuses, labels, kinds, assignee, priority };
}

const MOST_KNOTS = 5;

/** Names what hand edits have tied up for good. Returns the chain lengths that finding it works out. */
function warnOfKnots(workspace: Workspace, graph: Graph): Map<string, number> {
  const { lengths, cycles } = chainsWaiting(graph);
  const knots = cycles.map(describeDeadlock);
  for (const { task, dependencies } of graph.nodes.values()) {
    for (const blocker of dependencies) {
      if (!graph.nodes.has(blocker)) knots.push(`${task.id} waits for ${blocker}, which does not exist`);
    }
  }
  for (const knot of knots.slice(0, MOST_KNOTS)) workspace.warn(knot);
  return lengths;
}
