import { diffArrays } from "diff";
import { groupBy } from "../../../model/group-by.ts";
import { memoised, similarity } from "../similarity.ts";
import { type Line, type LineList, staysInBlock } from "./line-list.ts";

/** Old and new lines that lie between the same two fixed points. The ends are exclusive. */
type Gap = [oldFrom: number, oldTo: number, newFrom: number, newTo: number];

const MOST_EDITS = 2000;
const MOST_PAIRS_SCORED = 250_000;
/** A line is an edit of another from this likeness on. */
const EDITED = 0.5;
/** What a pair gains by following another directly, and what a pair of bare brackets is worth. */
const [IN_STEP, BARE] = [0.25, 0.1];

const alignments = memoised((_olds: LineList) => new WeakMap<LineList, number[]>());

/** For each old line, the index of the new one that is the same or an edit of it, or -1. Order is kept. */
export function align(olds: LineList, news: LineList): number[] {
  const known = alignments(olds).get(news);
  if (known) return known;
  const same = sameLines(olds, news);
  const [before, after] = [olds, news].map(({ lines }) => groupBy(lines, ({ key }) => key));
  const isUnique = (line?: Line) =>
    line?.isWordy && before?.get(line.key)?.length === 1 && after?.get(line.key)?.length === 1;
  // A diff takes any copy that makes it shorter. Only a line that came with its neighbour is past doubt.
  const inRun = (at: number, step: number) =>
    olds.lines[at + step]?.isWordy && same[at + step] === (same[at] ?? -1) + step;
  const images = same.map((now, at) =>
    now >= 0 && isUnique(olds.lines[at]) && (inRun(at, -1) || inRun(at, 1)) ? now : -1,
  );

  const score = pairScorer(news.isProgram, (key) => after?.has(key) === true);
  let [old, now] = [0, 0];
  for (const [at, image] of [...images, news.lines.length].entries()) {
    if (image < 0) continue;
    if ((at - old) * (image - now) <= MOST_PAIRS_SCORED) fill(images, [old, at, now, image], olds, news, score);
    else for (let line = old; line < at; line++) images[line] = same[line] ?? -1;
    [old, now] = [at + 1, image + 1];
  }
  alignments(olds).set(news, images);
  return images;
}

/** For each old line, its index among the new ones by a plain diff, or -1. */
export function sameLines(olds: LineList, news: LineList): number[] {
  const [before = [], after = []] = [olds, news].map(({ lines }) => lines.map(({ key }) => key));
  const same = before.map(() => -1);
  let [old, now] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? []) {
    for (let line = 0; !added && !removed && line < count; line++) same[old + line] = now + line;
    if (!added) old += count;
    if (!removed) now += count;
  }
  return same;
}

/** A setting is known by its key, whatever its value. A variable may be renamed. */
export function lineLikeness(old: Line, now: Line, isProgram: boolean): number {
  if (old.key === now.key) return 1;
  if (!old.isWordy || !now.isWordy) return 0;
  const words = 0.95 * similarity(old.bag, now.bag);
  if (old.label === undefined || now.label === undefined) return words;
  if (old.label === now.label) return (1 + words) / 2;
  return isProgram ? 0.9 * words : words / 2;
}

function pairScorer(isProgram: boolean, survives: (key: string) => boolean): (old: Line, now: Line) => number {
  return (old, now) => {
    if (!old.isWordy) return old.key === now.key ? BARE : 0;
    const likeness = lineLikeness(old, now, isProgram);
    const leftItsBlock = old.head && survives(old.head.key) && !staysInBlock(old, now);
    return likeness < EDITED ? 0 : likeness * likeness * (leftItsBlock ? 0.2 : 1);
  };
}

/** Pairs the lines of a gap so that their scores add up to the most. */
function fill(
  images: number[],
  [oldFrom, oldTo, newFrom, newTo]: Gap,
  olds: LineList,
  news: LineList,
  score: (old: Line, now: Line) => number,
): void {
  const [before, after] = [olds.lines.slice(oldFrom, oldTo), news.lines.slice(newFrom, newTo)];
  const width = after.length + 1;
  // For the first so many lines of each side: the best total, and the best in which the last two are a pair.
  const best = new Float64Array((before.length + 1) * width);
  const paired = new Float64Array(best.length).fill(Number.NEGATIVE_INFINITY);
  const at = (table: Float64Array, cell: number) => table[cell] ?? 0;
  const inStep = (cell: number) => at(paired, cell) + IN_STEP;
  paired[0] = 0;
  for (const [row, old] of before.entries()) {
    for (const [column, now] of after.entries()) {
      const cell = (row + 1) * width + column + 1;
      const worth = score(old, now);
      if (worth > 0) paired[cell] = worth + Math.max(at(best, cell - width - 1), inStep(cell - width - 1));
      best[cell] = Math.max(at(paired, cell), at(best, cell - 1), at(best, cell - width));
    }
  }
  let cell = best.length - 1;
  for (let isPair = inStep(cell) >= at(best, cell); cell > width && cell % width > 0; ) {
    if (isPair || (at(paired, cell) > at(best, cell - 1) && at(paired, cell) > at(best, cell - width))) {
      cell -= width + 1;
      images[oldFrom + Math.floor(cell / width)] = newFrom + (cell % width);
      isPair = inStep(cell) >= at(best, cell);
    } else cell -= at(best, cell - 1) >= at(best, cell - width) ? 1 : width;
  }
}
