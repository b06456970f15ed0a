import { type Entry, type Group, groupsIn, type Part, textOf } from "./entries.ts";
import { changedVersion, mapVersions, mergeLines, type Versions } from "./hunks.ts";
import { type Match, matchEntries } from "./matching.ts";
import { orderEntries } from "./ordering.ts";
import { gapsFor } from "./spacing.ts";

/** Merges the groups entry by entry, and the text around them as git would. `files` is the whole text of each version. */
export function mergeParts(versions: Versions<Part[]>, files: Versions<string>): Part[] | undefined {
  const shapes = mapVersions(versions, shapeOf);
  if (shapes.ours !== shapes.theirs || (shapes.base ?? shapes.ours) !== shapes.ours) return undefined;
  return allOf(
    versions.ours.map((part, index) => {
      const each = mapVersions(versions, (parts) => parts[index]);
      return typeof part === "string"
        ? mergeLines(each as Versions<string>)
        : mergeGroup(each as Versions<Group>, files);
    }),
  );
}

/** Where there are several groups, only their labels say which is which. */
function shapeOf(parts: Part[]): string {
  const groups = groupsIn(parts);
  return JSON.stringify(groups.map(({ label, separator }) => [groups.length > 1 && label, separator]));
}

function mergeGroup(groups: Versions<Group>, files: Versions<string>): Group | undefined {
  const matches = matchEntries(mapVersions(groups, ({ entries }) => entries));
  if (matches.base.some(isChangedAndRemoved)) return undefined;
  const order = orderEntries(
    matches,
    ({ entry }) => files.ours.includes(entry.text) && files.theirs.includes(entry.text),
  );
  const entries = order && allOf(order.map((match) => mergeEntry(match, files)));
  if (!entries) return undefined;
  const gaps = gapsFor(order, matches, groups.ours.separator);
  return {
    ...groups.ours,
    entries: entries.map((entry, index) => ({ ...entry, gap: gaps[index] ?? "" })),
    endsWithSeparator: changedVersion(mapVersions(groups, (group) => group.endsWithSeparator)) ?? true,
  };
}

function isChangedAndRemoved({ entry, ours, theirs }: Match): boolean {
  const left = ours && theirs ? undefined : (ours ?? theirs);
  return left !== undefined && left.text + left.remark !== entry.text + entry.remark;
}

function mergeEntry({ entry, base, ours, theirs }: Match, files: Versions<string>): Entry | undefined {
  if (!ours || !theirs) return entry;
  const versions = { base, ours, theirs };
  const remark = changedVersion(mapVersions(versions, (each) => each.remark));
  if (remark === undefined) return undefined;
  const texts = mapVersions(versions, ({ text }) => text);
  const only = changedVersion(texts);
  if (only !== undefined) return { ...(only === ours.text ? ours : theirs), remark };

  const parts =
    mergeParts(
      mapVersions(versions, (each) => each.parts),
      files,
    ) ?? allOf([mergeLines(texts)]);
  return parts && { ...ours, parts, text: textOf(parts), remark };
}

function allOf<T>(results: (T | undefined)[]): T[] | undefined {
  return results.includes(undefined) ? undefined : (results as T[]);
}
