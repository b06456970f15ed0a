import { isDeepStrictEqual } from "node:util";
import { isFinished, type TaskContent } from "../../model/task.ts";
import { emptyContent } from "../../platform/store/read-task-file.ts";
import type { TaskState } from "../../platform/store/state.ts";

/** The part of a task that both its source and Coppice may change. */
export interface TaskVersion {
  content: TaskContent;
  progress: Omit<TaskState, "updatedAt">;
  /** Absent when the source has no dates. */
  updatedAt?: number;
}

/** What the source said at the last import here. */
export interface Baseline extends TaskVersion {
  /** The path of a plan. Only an import sets it, so it shows that the user chose that file. */
  readFrom?: string | undefined;
  /** The command that the user last took from the source as the task's check. */
  check?: string | undefined;
}

type OnConflict = (what: string) => void;

/**
 * Takes what the source has changed since `base`, and keeps what Coppice has. Where both have changed one thing,
 * Coppice's stays and `onConflict` is told which.
 */
export function mergeVersions(
  base: TaskVersion,
  ours: TaskVersion,
  theirs: TaskVersion,
  onConflict: OnConflict,
): TaskVersion {
  return {
    content: mergeContent(base.content, ours.content, theirs.content, onConflict),
    progress: mergeProgress(base.progress, ours.progress, theirs.progress, onConflict),
  };
}

/**
 * Stands in for the base of a task that was made here or came by git. What the source states wins, but what it
 * leaves out is not removed, and a source without dates cannot overrule a task that has been `worked` on.
 */
export function assumedBase(ours: TaskVersion, theirs: TaskVersion, worked: boolean): TaskVersion {
  const blank = emptyContent("", 0);
  const isDated = theirs.updatedAt !== undefined;
  const unstated = (
    isDated ? (["anchors"] as const) : (["anchors", "description", "kind", "priority", "parent"] as const)
  )
    .filter((key) => isDeepStrictEqual(theirs.content[key], blank[key]))
    .map((key) => [key, blank[key]]);
  const fields = Object.fromEntries(
    Object.entries(ours.content.fields).filter(([key]) => key in theirs.content.fields),
  );
  return {
    content: { ...ours.content, ...Object.fromEntries(unstated), labels: [], dependsOn: [], fields },
    progress: worked && !isDated ? theirs.progress : ours.progress,
  };
}

function mergeContent(base: TaskContent, ours: TaskContent, theirs: TaskContent, onConflict: OnConflict): TaskContent {
  const pick = <T>(what: string, get: (content: TaskContent) => T): T => {
    if (isDeepStrictEqual(get(ours), get(base))) return get(theirs);
    if (![base, ours].some((other) => isDeepStrictEqual(get(theirs), get(other)))) onConflict(what);
    return get(ours);
  };
  const one = <Key extends keyof TaskContent>(key: Key) => pick(key, (content) => content[key]);
  const fields = Object.keys({ ...ours.fields, ...theirs.fields })
    .map((key) => [key, pick(key, (content) => (Object.hasOwn(content.fields, key) ? content.fields[key] : undefined))])
    .filter(([, value]) => value !== undefined);
  return {
    title: one("title"),
    description: one("description"),
    kind: one("kind"),
    priority: one("priority"),
    labels: mergeSets(base.labels, ours.labels, theirs.labels),
    parent: one("parent"),
    dependsOn: mergeSets(base.dependsOn, ours.dependsOn, theirs.dependsOn),
    anchors: one("anchors"),
    source: theirs.source ?? ours.source,
    createdAt: one("createdAt"),
    fields: Object.fromEntries(fields),
  };
}

type TaskProgress = TaskVersion["progress"];

/** The holder and the resolution go with their status. The source may finish a task that nobody here is working on. */
function mergeProgress(
  base: TaskProgress,
  ours: TaskProgress,
  theirs: TaskProgress,
  onConflict: OnConflict,
): TaskProgress {
  if (isDeepStrictEqual(ours, base)) return theirs;
  if (theirs.status === base.status || theirs.status === ours.status) return ours;
  const isStalled = ours.status === "blocked" || ours.status === "failed";
  if (ours.status === "open" || (isStalled && isFinished(theirs.status))) return theirs;
  onConflict("status");
  return ours;
}

function mergeSets(base: string[], ours: string[], theirs: string[]): string[] {
  const [was, now] = [new Set(base), new Set(theirs)];
  const kept = ours.filter((value) => now.has(value) || !was.has(value));
  return [...new Set([...kept, ...theirs.filter((value) => !was.has(value))])];
}
