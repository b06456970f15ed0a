import type { Workspace } from "../../platform/project/workspace.ts";
import { fileRecord, indexedContent } from "../../platform/store/file-index.ts";
import { readBaseline } from "../../platform/store/imports.ts";
import { eventsOf, readState } from "../../platform/store/state.ts";
import { tidyContent } from "../../platform/store/write-task-file.ts";
import { withoutOwnCheck } from "../tasks/own-check.ts";
import type { Link } from "./deadlocks.ts";
import type { Identified } from "./identify.ts";
import { isGroup, nameOf } from "./item.ts";
import { type DroppedLink, dropDeadlocks } from "./links.ts";
import { assumedBase, mergeVersions, type TaskVersion } from "./merge.ts";
import type { Planned } from "./planned.ts";
import { at, type Remarks } from "./remarks.ts";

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
    return {
      ...task,
      before,
      ...(before ? merged(workspace, task, before, said, remarks) : { said, after: { ...said } }),
    };
  });
  return { tasks, dropped: [...dropped, ...dropDeadlocks(workspace, tasks)] };
}

function versionOf(
  { item, source }: Identified,
  firstSeen: number,
  resolve: (type: Link["type"], key: string) => string[],
): TaskVersion {
  const { title, description, kind, priority, labels, anchors, fields, status, assignee, resolution } = item;
  const [parent = null] = item.parent === null ? [] : resolve("parent", item.parent);
  const dependsOn = [...new Set([...item.dependsOn, ...item.impliedAfter])].flatMap((key) => resolve("dependsOn", key));
  const createdAt = item.createdAt ?? firstSeen;
  const content = {
    title,
    description,
    kind,
    priority,
    labels,
    parent,
    dependsOn,
    anchors,
    source,
    createdAt,
    fields: withoutOwnCheck(fields),
  };
  return {
    content: at(item.where, () => tidyContent(content)),
    progress: { status, assignee, leaseUntil: item.native?.leaseUntil ?? null, resolution },
    updatedAt: item.updatedAt,
  };
}

function storedVersion({ db }: Workspace, id: string): Planned["before"] {
  const state = readState(db, id);
  const content = state && indexedContent(db, id);
  if (!state || !content) return undefined;
  const { updatedAt, ...progress } = state;
  return { content, progress, updatedAt };
}

/** A source that is older than what has been seen already changes nothing, and does not become the base. */
function merged(
  { db }: Workspace,
  { id, item }: Identified,
  ours: Required<TaskVersion>,
  theirs: TaskVersion,
  remarks: Remarks,
): Pick<Planned, "said" | "after"> {
  const baseline = readBaseline<TaskVersion>(db, id);
  const worked = () => ours.progress.status !== "open" || eventsOf(db, id).some(({ from }) => from !== null);
  const base = baseline ?? assumedBase(ours, theirs, worked());
  const seenAt = baseline ? baseline.updatedAt : eventsOf(db, id).length > 0 ? ours.updatedAt : undefined;
  if (seenAt !== undefined && theirs.updatedAt !== undefined && theirs.updatedAt < seenAt) {
    remarks.add("The source's version is older than Coppice's, which is kept", nameOf(item));
    return { said: baseline ?? theirs, after: structuredClone(ours) };
  }
  const after = mergeVersions(base, ours, theirs, (what) =>
    remarks.add(`The ${what} changed both here and in the source; Coppice's is kept`, nameOf(item)),
  );
  return { said: theirs, after: isGroup(item) ? { ...after, progress: ours.progress } : after };
}
