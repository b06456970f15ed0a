import type { Entry, EntryKind, Group } from "./entries.ts";
import { changedVersion, type Versions } from "./hunks.ts";
import type { Match } from "./matching.ts";

/** These follow each other with no blank line, unless the file shows otherwise. */
const TIGHT: EntryKind[] = ["import", "item", "key", "footnote"];

interface Neighbours {
  before: Match | undefined;
  match: Match;
  gap: string;
}

/** The white space before each entry of a merged group: as a side had it, or else as it has it between such entries. */
export function gapsFor(order: Match[], versions: Versions<Match[]>, separator: Group["separator"]): string[] {
  const neighboursIn = (side: keyof Versions<unknown>) =>
    new Map(
      versions[side]?.map((match, index, all): [Match, Neighbours] => [
        match,
        { before: all[index - 1], match, gap: (match[side] as Entry).gap },
      ]),
    );
  const sides = [neighboursIn("base"), neighboursIn("ours"), neighboursIn("theirs")];
  const known = sides.slice(1).flatMap((side) => [...side.values()]);
  const opening = chosen(sides.map((side) => [...side.values()][0]?.gap)) ?? "";

  return order.map((match, index) => {
    const before = order[index - 1];
    if (!before) return opening;
    const had = sides.map((side) => side.get(match)).map((pair) => (pair?.before === before ? pair.gap : undefined));
    const gap = chosen(had) ?? usualGap(before, match, known, separator);
    // One side may have spread a list over several lines.
    const isSpread = separator && opening.includes("\n") && sides.some((side) => side.size > 0 && isOnOneLine(side));
    return isSpread && !gap.includes("\n") ? opening : gap;
  });
}

function chosen([base, ours, theirs]: (string | undefined)[]): string | undefined {
  return ours === undefined || theirs === undefined
    ? (ours ?? theirs)
    : (changedVersion({ base, ours, theirs }) ?? ours);
}

function isOnOneLine(side: Map<Match, Neighbours>): boolean {
  return [...side.values()].every(({ gap }) => !gap.includes("\n"));
}

function usualGap(before: Match, match: Match, known: Neighbours[], separator: Group["separator"]): string {
  const { kind, gap } = match.entry;
  const alike = known.filter((pair) => pair.before?.entry.kind === before.entry.kind && pair.match.entry.kind === kind);
  const nearby = alike.filter((pair) => pair.match === match || pair.before === before).map((pair) => pair.gap);
  // The wider one may part two blocks of entries.
  const example = nearby.sort((a, b) => a.length - b.length)[0] ?? alike[0]?.gap;
  if (example !== undefined) return example;
  if (separator && !gap.includes("\n")) return " ";
  const indent = gap.slice(gap.lastIndexOf("\n") + 1);
  if (separator || (TIGHT.includes(kind) && kind === before.entry.kind)) return `\n${indent}`;
  return /\n\s*\n/.test(gap) ? gap : `\n\n${indent}`;
}
