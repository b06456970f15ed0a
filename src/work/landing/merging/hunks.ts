import { diffArrays } from "diff";

/** Comparing takes the square of this in steps. */
const MOST_EDITS = 4000;

/** One thing as it was, as the target has it, and as the work has it. With no `base`, both have added it. */
export interface Versions<T> {
  base: T | undefined;
  ours: T;
  theirs: T;
}

/** One side has put `inserted` in place of the base's elements from `start` up to `end`. */
export interface Hunk<T> {
  start: number;
  end: number;
  inserted: T[];
}

export function mapVersions<T, U>({ base, ours, theirs }: Versions<T>, map: (version: T) => U): Versions<U> {
  return { base: base === undefined ? undefined : map(base), ours: map(ours), theirs: map(theirs) };
}

/** The version that has changed. Undefined if both have, and differently. */
export function changedVersion<T>({ base, ours, theirs }: Versions<T>): T | undefined {
  return ours === theirs || theirs === base ? ours : ours === base ? theirs : undefined;
}

/** Each side's changes, with one that both have made counted as ours. Undefined if there are too many. */
export function hunksOf<T>({ base = [], ours, theirs }: Versions<T[]>): [Hunk<T>[], Hunk<T>[]] | undefined {
  const [our, their] = [changesTo(base, ours), changesTo(base, theirs)];
  return our && their && [our, their.filter((hunk) => !our.some((other) => isSame(hunk, other)))];
}

export function touch<T>(a: Hunk<T>, b: Hunk<T>): boolean {
  return a.start <= b.end && b.start <= a.end;
}

/** Merges as git does: only changes with an unchanged line between them. */
export function mergeLines(texts: Versions<string>): string | undefined {
  const whole = changedVersion(texts);
  if (whole !== undefined || texts.base === undefined) return whole;
  const versions = mapVersions(texts, (text) => text.split("\n"));
  const [our, their] = hunksOf(versions) ?? [];
  if (!our || !their || our.some((hunk) => their.some((other) => touch(hunk, other)))) return undefined;
  let lines = versions.base ?? [];
  for (const { start, end, inserted } of [...our, ...their].sort((a, b) => b.start - a.start))
    lines = [...lines.slice(0, start), ...inserted, ...lines.slice(end)];
  return lines.join("\n");
}

function changesTo<T>(base: T[], side: T[]): Hunk<T>[] | undefined {
  const changes = diffArrays(base, side, { maxEditLength: MOST_EDITS });
  if (!changes) return undefined;
  const hunks: Hunk<T>[] = [];
  let at = 0;
  for (const { added, removed, value } of changes) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const begun = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    hunks.push({
      start: begun?.start ?? start,
      end: at,
      inserted: [...(begun?.inserted ?? []), ...(added ? value : [])],
    });
  }
  return hunks;
}

function isSame<T>(a: Hunk<T>, b: Hunk<T>): boolean {
  const { start, end, inserted } = a;
  return (
    start === b.start &&
    end === b.end &&
    inserted.length === b.inserted.length &&
    inserted.every((element, index) => element === b.inserted[index])
  );
}
