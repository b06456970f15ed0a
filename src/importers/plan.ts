import { graphOfTasks, linksOf } from "../graph/graph.ts";
import { ancestorsOf } from "../graph/links.ts";
import { LIMITS } from "../model/limits.ts";
import { fileRecord, indexedContent } from "../store/file-index.ts";
import { readBaseline } from "../store/imports.ts";
import { allOutlines } from "../store/queries.ts";
import { eventsOf, readState } from "../store/state.ts";
import { tidyContent } from "../store/write-task-file.ts";
import type { Workspace } from "../tasks/workspace.ts";
import { breakDeadlocks, type Link } from "./deadlocks.ts";
import type { Identified } from "./identify.ts";
import { isGroup, nameOf } from "./item.ts";
import { assumedBase, mergeVersions, type Version } from "./merge.ts";
import { at, type Remarks, tooDeep } from "./remarks.ts";

/** What an import will do to one task. */
export interface Planned extends Identified {
  /** What the source says, which is the base of the next import's merge. */
  said: Version;
  before: (Version & { updatedAt: number }) | undefined;
  after: Version;
}

/** `from` and `to` are as the source names them. */
export interface DroppedLink extends Link {
  reason: "dangling" | "deadlock" | "further_parent";
}

/** Turns keys into ids, merges with what is stored, and drops the links that dangle or would deadlock. */
export function planImport(
  workspace: Workspace,
  identified: Identified[],
  remarks: Remarks,
): { tasks: Planned[]; dropped: DroppedLink[] } {
  const ids = new Map<string, string>();
  for (const { id, item } of identified) {
    if (ids.has(item.key))
      remarks.add("Several items have one id; all are kept, and links go to the first", nameOf(item));
    else ids.set(item.key, id);
  }

  const dropped: DroppedLink[] = [];
  // A millisecond apart, so that items without dates keep their order.
  const start = Date.now() - identified.length;
  const tasks = identified.map((task, index): Planned => {
    const { item, id } = task;
    const resolve = (type: Link["type"], key: string): string[] => {
      const target = ids.get(key) ?? (item.native && fileRecord(workspace.db, key)?.id);
      if (!target) dropped.push({ type, from: nameOf(item), to: key, reason: "dangling" });
      return target ? [target] : [];
    };
    for (const to of item.furtherParents ?? []) {
      dropped.push({ type: "parent", from: nameOf(item), to, reason: "further_parent" });
    }
    const before = storedVersion(workspace, id);
    const said = versionOf(task, before?.content.createdAt ?? start + index, resolve);
    return { ...task, said, before, after: before ? merged(workspace, task, before, said, remarks) : said };
  });
  return { tasks, dropped: [...dropped, ...dropDeadlocks(workspace, tasks)] };
}

function versionOf(
  { item, source }: Identified,
  firstSeen: number,
  resolve: (type: Link["type"], key: string) => string[],
): Version {
  const { title, description, kind, priority, labels, anchors, fields, status, assignee, resolution } = item;
  const [parent = null] = item.parent === null ? [] : resolve("parent", item.parent);
  const dependsOn = [...new Set([...item.dependsOn, ...item.impliedAfter])].flatMap((key) => resolve("dependsOn", key));
  const createdAt = item.createdAt ?? firstSeen;
  const content = { title, description, kind, priority, labels, parent, dependsOn, anchors, source, createdAt, fields };
  return {
    content: at(item.where, () => tidyContent(content)),
    progress: { status, assignee, leaseUntil: item.native?.leaseUntil ?? null, resolution },
  };
}

function storedVersion({ db }: Workspace, id: string): Planned["before"] {
  const state = readState(db, id);
  const content = state && indexedContent(db, id);
  if (!state || !content) return undefined;
  const { updatedAt, ...progress } = state;
  return { content, progress, updatedAt };
}

function merged(
  { db }: Workspace,
  { id, item }: Identified,
  ours: Version & { updatedAt: number },
  theirs: Version,
  remarks: Remarks,
): Version {
  const sourceIsNewer = () =>
    (item.updatedAt ?? 0) > ours.updatedAt || (ours.progress.status === "open" && eventsOf(db, id).length === 0);
  const base = readBaseline<Version>(db, id) ?? assumedBase(ours, theirs, sourceIsNewer());
  const version = mergeVersions(base, ours, theirs, (what) =>
    remarks.add(`The ${what} changed both here and in the source; Coppice's is kept`, nameOf(item)),
  );
  return isGroup(item) ? { ...version, progress: ours.progress } : version;
}

function dropDeadlocks({ db }: Workspace, tasks: Planned[]): DroppedLink[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const contents = new Map(tasks.map(({ id, after }) => [id, after.content]));
  const stored = linksOf(graphOfTasks(allOutlines(db)));
  const isImplied = ({ from, to }: Link) => {
    const [item, key] = [byId.get(from)?.item, byId.get(to)?.item.key ?? ""];
    return item?.impliedAfter.includes(key) && !item.dependsOn.includes(key);
  };
  // What is stored already is free of cycles, so a new link can always be the one to go.
  const weight = (link: Link) => (isImplied(link) ? 0 : stored.dependenciesOf(link.from).includes(link.to) ? 2 : 1);
  const dropped = breakDeadlocks(contents, stored, weight);

  const parentOf = (id: string) => (contents.has(id) ? (contents.get(id)?.parent ?? null) : stored.parentOf(id));
  const deepest = tasks.find(({ id }) => ancestorsOf({ parentOf }, id).length >= LIMITS.nestingLevels);
  if (deepest) throw tooDeep(deepest.item.where);

  const name = (id: string) => {
    const item = byId.get(id)?.item;
    return item ? nameOf(item) : id;
  };
  return dropped
    .filter((link) => !isImplied(link))
    .map(({ type, from, to }) => ({ type, from: name(from), to: name(to), reason: "deadlock" }));
}
