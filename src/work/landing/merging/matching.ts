import { groupBy } from "../../../model/group-by.ts";
import { type Entry, textOf } from "./entries.ts";
import type { Versions } from "./hunks.ts";

/** One entry, in each version of its group that has it. */
export interface Match {
  base?: Entry;
  ours?: Entry;
  theirs?: Entry;
  /** The first of those. */
  entry: Entry;
}

/** Gives each version as a list of matches, so that one entry is the same object in all three. */
export function matchEntries({ base = [], ours, theirs }: Versions<Entry[]>): Versions<Match[]> & { base: Match[] } {
  const original = base.map((entry): Match => ({ entry, base: entry }));
  const our = matchSide("ours", ours, counterparts(original, ours));
  const known = counterparts(original, theirs);

  const addedByUs = groupBy(
    our.filter((match) => !match.base),
    ({ entry }) => entry.name,
  );
  for (const entry of theirs.filter((each) => !known.has(each))) {
    const twin = takeFrom(addedByUs.get(entry.name), (match) => areTwins(match.entry, entry));
    if (twin) known.set(entry, twin);
  }
  return { base: original, ours: our, theirs: matchSide("theirs", theirs, known) };
}

function matchSide(side: "ours" | "theirs", entries: Entry[], known: Map<Entry, Match>): Match[] {
  return entries.map((entry) => Object.assign(known.get(entry) ?? { entry }, { [side]: entry }));
}

/**
 * Among entries of one name, the unchanged are paired first, and the rest in order if there are as many of each.
 * A section that has a new heading is known by what it holds.
 */
function counterparts(original: Match[], side: Entry[]): Map<Entry, Match> {
  const byName = groupBy(original, ({ entry }) => entry.name);
  const found = new Map<Entry, Match>();
  for (const [name, entries] of groupBy(side, (entry) => entry.name)) {
    const left = byName.get(name) ?? [];
    const changed = entries.filter((entry) => {
      const same = takeFrom(left, (match) => match.entry.text === entry.text);
      if (same) found.set(entry, same);
      return !same;
    });
    if (changed.length !== left.length) continue;
    for (const [index, entry] of changed.entries()) found.set(entry, left[index] as Match);
  }

  const paired = new Set(found.values());
  const gone = original.filter((match) => match.entry.isTitled && !paired.has(match));
  for (const entry of side.filter((each) => each.isTitled && !found.has(each))) {
    const retitled = takeFrom(gone, (match) => holdsMostOf(entry, match.entry));
    if (retitled) found.set(entry, retitled);
  }
  return found;
}

function holdsMostOf(entry: Entry, earlier: Entry): boolean {
  const linesOf = ({ parts }: Entry) => textOf(parts.slice(1)).match(/\S.*/g) ?? [];
  const [now, before] = [new Set(linesOf(entry)), linesOf(earlier)];
  return before.filter((line) => now.has(line)).length > before.length / 2;
}

/** Both sides have added one thing. Two equal statements or comments are still two. */
function areTwins(ours: Entry, theirs: Entry): boolean {
  return ours.text === theirs.text ? ours.defines.length > 0 : ours.gathers === true && theirs.gathers === true;
}

function takeFrom(matches: Match[] = [], test: (match: Match) => boolean): Match | undefined {
  const index = matches.findIndex(test);
  return index < 0 ? undefined : matches.splice(index, 1)[0];
}
