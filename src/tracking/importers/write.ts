import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isFinished } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { fileRecord } from "../../platform/store/file-index.ts";
import { type ImportedTask, writeBaseline } from "../../platform/store/imports.ts";
import { childrenOf, unfinishedChildrenOf } from "../../platform/store/queries.ts";
import { eventsOf, readData, type TaskEvent } from "../../platform/store/state.ts";
import { storeTask, type TaskWrite } from "../tasks/bulk.ts";
import { applyVerb, closeProjectsFrom, reopenProjectsFrom, SYSTEM, stateOf } from "../tasks/status-change.ts";
import { isGroup } from "./item.ts";
import type { Planned } from "./planned.ts";
import { at } from "./remarks.ts";

export type ImportOutcome = "added" | "updated" | "unchanged";

type Event = Omit<TaskEvent, "task" | "uid">;

export function writePlanned(workspace: Workspace, task: Planned, now: number): ImportOutcome {
  const { id, item, before, after, said } = task;
  const { db } = workspace;
  writeBaseline(db, id, said);

  const write: TaskWrite = { id, events: newEvents(workspace, task), data: newData(workspace, task) };
  const contentChanged = !isDeepStrictEqual(before?.content, after.content) || fileRecord(db, id)?.health === "missing";
  const changed = contentChanged || !isDeepStrictEqual(before?.progress, after.progress);
  if (!changed && write.events?.length === 0 && Object.keys(write.data ?? {}).length === 0) return "unchanged";

  if (contentChanged) write.content = after.content;
  if (changed) {
    const stated = item.updatedAt ?? (before ? now : after.content.createdAt);
    write.state = { ...after.progress, updatedAt: before ? Math.max(stated, before.updatedAt) : stated };
    // An export brings its own history, and must come back as it was.
    if (!item.native?.history) write.events?.push(importEvent(workspace, task, now));
  }
  at(item.where, () => storeTask(workspace, write));
  return before ? "updated" : "added";
}

/** A section that the plan has dropped, and that nothing is under any more, would keep the plan open. */
export function cancelEmptySections(workspace: Workspace, left: ImportedTask[]): ImportedTask[] {
  const isEmpty = ({ id, name, status }: ImportedTask) =>
    name.group !== undefined && status === "open" && childrenOf(workspace.db, id).length === 0;
  const empty = new Set(left.filter(isEmpty));
  for (const { id } of empty)
    applyVerb(workspace, id, "cancel", { actor: SYSTEM, message: "Its source no longer has it." });
  return left.filter((task) => !empty.has(task));
}

/** Opens or closes the projects that only group items, and reopens one that closed here if it has gained work. */
export function settleProjects(workspace: Workspace, tasks: Planned[]): void {
  // A project that the source itself calls finished is taken as it is.
  const closedThere = new Set(tasks.filter(({ said }) => isFinished(said.progress.status)).map(({ id }) => id));
  const gainedWork = new Set<string>();
  for (const { before, after } of tasks) {
    const { content, progress } = after;
    const isNewWork = !isFinished(progress.status) && (!before || isFinished(before.progress.status));
    if (isNewWork && content.parent !== null && !closedThere.has(content.parent)) gainedWork.add(content.parent);
  }
  for (const id of gainedWork) {
    if (isFinished(stateOf(workspace.db, id).status)) reopenProjectsFrom(workspace, id);
  }
  for (const { id } of tasks.filter(({ item }) => isGroup(item)).reverse()) {
    if (unfinishedChildrenOf(workspace.db, id).length > 0) reopenProjectsFrom(workspace, id);
    else closeProjectsFrom(workspace, id);
  }
}

function importEvent(workspace: Workspace, { before, after }: Planned, now: number): Event {
  const [from = null, to] = [before?.progress.status, after.progress.status];
  return {
    at: now,
    actor: workspace.actor(),
    event: "import",
    message: null,
    ...(from === to ? NO_MOVE : { from, to }),
  };
}

const NO_MOVE = { from: null, to: null };

/** The source's notes and history that the task lacks. Each gets a uid that is the same in every clone. */
function newEvents({ db }: Workspace, { id, item, before, after, source }: Planned): NonNullable<TaskWrite["events"]> {
  const notes = item.notes.map(
    ({ text, author = source?.format ?? "import", at = after.content.createdAt }): Event => ({
      at,
      actor: author,
      event: "note",
      message: text,
      ...NO_MOVE,
    }),
  );
  const events = [...(item.native?.history ?? []), ...notes];
  if (events.length === 0) return [];
  const stored = new Set(withUids(before ? eventsOf(db, id) : []).map(({ uid }) => uid));
  return withUids(events).filter(({ uid }) => !stored.has(uid));
}

function withUids(events: Event[]): (Event & { uid: string })[] {
  const seen = new Map<string, number>();
  return events.map((entry) => {
    const text = JSON.stringify([entry.at, entry.actor, entry.event, entry.from, entry.to, entry.message]);
    const repeat = seen.get(text) ?? 0;
    seen.set(text, repeat + 1);
    return { ...entry, uid: `e-${createHash("sha256").update(`${repeat}${text}`).digest("hex").slice(0, 16)}` };
  });
}

/** An export that is older than the task only adds keys. */
function newData({ db }: Workspace, { id, item, before }: Planned): Record<string, string> {
  const data = item.native?.data ?? {};
  if (!before || Object.keys(data).length === 0) return data;
  const stored = readData(db, id);
  const isNewer = (item.updatedAt ?? 0) > before.updatedAt;
  const fresh = Object.entries(data).filter(([key, value]) => (isNewer ? stored[key] !== value : !(key in stored)));
  return Object.fromEntries(fresh);
}
