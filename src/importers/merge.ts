import { isDeepStrictEqual } from "node:util";
import type { TaskContent } from "../model/task.ts";
import type { TaskState } from "../store/state.ts";

/** The part of a task that both its source and Coppice may change. */
export interface Version {
  content: TaskContent;
  progress: Omit<TaskState, "updatedAt">;
}

/**
 * Takes what the source has changed since `base`, and keeps what Coppice has. Where both have changed one thing,
 * Coppice's stays and `onConflict` is told which.
 */
export function mergeVersions(
  base: Version,
  ours: Version,
  theirs: Version,
  onConflict: (what: string) => void,
): Version {
  const pick = <T>(what: string, get: (version: Version) => T): T => {
    if (isDeepStrictEqual(get(ours), get(base))) return get(theirs);
    if (![base, ours].some((other) => isDeepStrictEqual(get(theirs), get(other)))) onConflict(what);
    return get(ours);
  };
  const one = <Key extends keyof TaskContent>(key: Key) => pick(key, ({ content }) => content[key]);
  const set = (key: "labels" | "dependsOn") => mergeSets(base.content[key], ours.content[key], theirs.content[key]);
  const fields = Object.keys({ ...ours.content.fields, ...theirs.content.fields })
    .map((key) => [key, pick(key, ({ content }) => content.fields[key])])
    .filter(([, value]) => value !== undefined);
  // The holder and the resolution belong to the status that they came with.
  const status = pick("status", ({ progress }) => progress.status);
  const untouched = isDeepStrictEqual(ours.progress, base.progress);

  return {
    content: {
      title: one("title"),
      description: one("description"),
      kind: one("kind"),
      priority: one("priority"),
      labels: set("labels"),
      parent: one("parent"),
      dependsOn: set("dependsOn"),
      anchors: one("anchors"),
      source: theirs.content.source ?? ours.content.source,
      createdAt: one("createdAt"),
      fields: Object.fromEntries(fields),
    },
    progress: untouched || status !== ours.progress.status ? theirs.progress : ours.progress,
  };
}

/**
 * Stands in for the base of a task that came here by git, or was made here. The side that is newer wins,
 * but the source removes nothing.
 */
export function assumedBase(ours: Version, theirs: Version, sourceIsNewer: boolean): Version {
  if (!sourceIsNewer) return theirs;
  const { content } = ours;
  const fields = Object.entries(content.fields).filter(([key]) => key in theirs.content.fields);
  const anchors = theirs.content.anchors.length > 0 ? content.anchors : [];
  return { ...ours, content: { ...content, labels: [], dependsOn: [], anchors, fields: Object.fromEntries(fields) } };
}

function mergeSets(base: string[], ours: string[], theirs: string[]): string[] {
  const [was, now] = [new Set(base), new Set(theirs)];
  const kept = ours.filter((value) => now.has(value) || !was.has(value));
  return [...new Set([...kept, ...theirs.filter((value) => !was.has(value))])];
}
