import { type EntryKind, standsAlone } from "./entries.ts";
import { type Hunk, hunksOf, touch, type Versions } from "./hunks.ts";
import type { Match } from "./matching.ts";

/** Imports come before code, and a section's own entries before the sections in it. */
const RANKS: Partial<Record<EntryKind, number>> = { prelude: -2, import: -1, section: 1, footnote: 2 };

type Comparison = (a: string, b: string) => number;
const byCode: Comparison = (a, b) => (a < b ? -1 : Number(a > b));
const ALPHABETS: Comparison[] = [(a, b) => a.localeCompare(b, "en"), byCode];

/**
 * The entries that the merged group has, in order. Undefined if the two sides' changes meet anywhere but among entries
 * that stand alone. `hasMoved` says whether both sides still have an entry elsewhere in the file.
 */
export function orderEntries(
  versions: Versions<Match[]> & { base: Match[] },
  hasMoved: (match: Match) => boolean,
): Match[] | undefined {
  const { base } = versions;
  const [our, their] = hunksOf(versions) ?? [];
  if (!our || !their) return undefined;
  const clash = (a: Hunk<Match>, b: Hunk<Match>) => {
    const affected = [a, b].flatMap(({ start, end, inserted }) => [...base.slice(start, end), ...inserted]);
    const replaced = base.slice(Math.max(a.start, b.start), Math.min(a.end, b.end));
    // What each put in place of one entry may be two new wordings of it.
    const isReworded = replaced.some((match) => !match.ours && !match.theirs && !hasMoved(match));
    return isReworded || !affected.every(({ entry }) => standsAlone(entry));
  };
  if (our.some((a) => their.some((b) => touch(a, b) && !areParted(a, b, base) && clash(a, b)))) return undefined;

  const displaced = new Set([...our, ...their].flatMap(({ start, end }) => base.slice(start, end)));
  const [ourRuns, theirRuns] = [our, their].map((hunks) => hunks.flatMap((hunk) => byRank(hunk, base)));
  const order = new Set<Match>();
  for (let at = 0; at <= base.length; at++) {
    const from = (runs: Hunk<Match>[] = [], isAddition: boolean) =>
      runs.filter(({ start, end }) => start === at && (end === at) === isAddition).flatMap(({ inserted }) => inserted);
    const added = combine(from(ourRuns, true), from(theirRuns, true), base[at - 1], base[at]);
    const kept = base.slice(at, at + 1).filter((match) => !displaced.has(match));
    for (const match of [...added, ...from(ourRuns, false), ...from(theirRuns, false), ...kept]) order.add(match);
  }
  // One side may have moved an entry that the other has removed.
  const isRemoved = ({ base, ours, theirs }: Match) => base && !(ours && theirs);
  if ([...order].some((match) => isRemoved(match) && !standsAlone(match.entry))) return undefined;
  const merged = [...order].filter((match) => !isRemoved(match));
  return keepsRanks(merged, versions) ? merged : undefined;
}

/** Each replaces entries of its own, with a blank line between the two. Git would merge those too. */
function areParted(a: Hunk<Match>, b: Hunk<Match>, base: Match[]): boolean {
  const [first, second] = a.start < b.start ? [a, b] : [b, a];
  const eachReplaces = first.start < first.end && second.start < second.end;
  return eachReplaces && first.end === second.start && beginsBlock(base[second.start]);
}

/** What belongs before or after the entries that a hunk replaces is an addition beside them. */
function byRank(hunk: Hunk<Match>, base: Match[]): Hunk<Match>[] {
  const { start, end, inserted } = hunk;
  const ranks = base.slice(start, end).map(rankOf);
  if (ranks.length === 0) return [hunk];
  const first = inserted.findLastIndex((match) => rankOf(match) < Math.min(...ranks)) + 1;
  const last = Math.max(first, inserted.findLastIndex((match) => rankOf(match) <= Math.max(...ranks)) + 1);
  return [
    { start, end: start, inserted: inserted.slice(0, first) },
    { start, end, inserted: inserted.slice(first, last) },
    { start: end, end, inserted: inserted.slice(last) },
  ];
}

/** Two runs of new entries for one place. Each keeps its own order, and ours comes first unless there is a reason. */
function combine(ours: Match[], theirs: Match[], before: Match | undefined, after: Match | undefined): Match[] {
  const kind = ours[0]?.entry.kind;
  if (!kind || theirs.length === 0) return [...ours, ...theirs];
  const namesAround = (run: Match[]) =>
    [beginsBlock(run[0]) ? undefined : before, ...run, beginsBlock(after) ? undefined : after].flatMap((match) =>
      match?.entry.kind === kind ? [match.entry.sortsAs] : [],
    );
  const compare = ALPHABETS.find((alphabet) => [ours, theirs].every((run) => isSorted(namesAround(run), alphabet)));
  const precedes = (a: Match, b: Match) => {
    const [first, second] = [a.entry, b.entry];
    if (first.kind !== second.kind) return rankOf(a) < rankOf(b);
    if (before && first.kind === "import" && beginsBlock(a) !== beginsBlock(b)) return beginsBlock(b);
    return compare && first.sortsAs && second.sortsAs && compare(first.sortsAs, second.sortsAs) < 0;
  };

  const combined: Match[] = [];
  const waiting = [...theirs];
  for (const match of ours) {
    combined.push(...waiting.splice(0, waiting.indexOf(match) + 1));
    while (waiting[0] && precedes(waiting[0], match)) combined.push(...waiting.splice(0, 1));
    combined.push(match);
  }
  return [...combined, ...waiting];
}

/** After a blank line, entries are sorted apart from those before. */
function beginsBlock(match: Match | undefined): boolean {
  return /\n\s*\n/.test(match?.entry.gap ?? "");
}

function isSorted(names: (string | undefined)[], compare: Comparison): boolean {
  return names.every((name, index) => name !== undefined && compare(names[index - 1] ?? "", name) <= 0);
}

/** Unless a side had it so, no import follows code. */
function keepsRanks(merged: Match[], { ours, theirs }: Versions<Match[]>): boolean {
  const falls = (matches: Match[]) =>
    matches
      .filter(({ entry }) => entry.kind !== "comment")
      .map(rankOf)
      .filter((rank, index, ranks) => rank < (ranks[index - 1] ?? rank)).length;
  return falls(merged) <= Math.max(falls(ours), falls(theirs));
}

function rankOf({ entry }: Match): number {
  return RANKS[entry.kind] ?? 0;
}
