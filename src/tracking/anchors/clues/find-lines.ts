import { hashOf, type LineClues } from "../fingerprint.ts";
import { linesOf } from "../follow/line-list.ts";
import type { FollowedCode } from "../follow/step.ts";
import { densestShare } from "../sample.ts";
import { ranked } from "../similarity.ts";
import { type CodePlace, lineCountOf, overlaps, textOf, wholeOf } from "../source.ts";
import { blockOpenedBy } from "../syntax/blocks.ts";
import type { Search } from "./find.ts";
import { neighboursMeet, type Run, runsIn } from "./lines.ts";

/** What a matching line beside a run adds to its score, and one at its end. */
const [NEIGHBOUR, END] = [0.2, 0.08];
const [FAINT, ENOUGH, NEARLY_SAME, TIE] = [0.45, 0.72, 0.85, 0.12];
const MOST_FILES = 5;

/** Follows lines by their clues, within what became of their symbol or, if they had none, of their file. */
export async function findLines(
  search: Search,
  clues: LineClues,
  holder: FollowedCode | undefined,
  isBlock: boolean,
): Promise<FollowedCode> {
  const isSame = (place: CodePlace) => hashOf(textOf(place)) === search.anchor.hash;
  const whole = search.home ? [wholeOf(search.home)] : [];
  const regions = holder?.places ?? whole;
  const isSettled = regions.length === 1 && !holder?.unsure;
  const within = bestRuns(regions, clues, search, isBlock);
  const isEmptied = isSettled && regions.some((region) => neighboursMeet(region, clues));
  if (isSettled && within.places.length > 0)
    return { ...within, unsure: within.unsure || (isEmptied && !within.places.every(isSame)) };

  const likely = ranked(await search.others(), (file) => densestShare(clues.sample, file, 2 * clues.lineCount));
  const files = likely.filter(({ score }) => score >= ENOUGH).slice(0, MOST_FILES);
  const away = bestRuns([...whole, ...files.map(({ item }) => wholeOf(item))], clues, search, isBlock);
  const places = within.places.length > 0 ? within.places : away.places;
  // Lines may have been rewritten where they stood, unless what held them has gone or their neighbours now meet.
  return { places, unsure: places.length > 0 || !(isEmptied || (holder?.places.length === 0 && !holder.unsure)) };
}

function bestRuns(regions: CodePlace[], clues: LineClues, { anchor }: Search, isBlock: boolean): FollowedCode {
  const same = (run: Run, key: keyof Run["marks"]) => Number(run.marks[key] === clues.marks[key]);
  const neighbours = (run: Run) => same(run, "before") + same(run, "after");
  const isExact = (run: Run) => run.score > 0.99 && hashOf(textOf(run.item)) === anchor.hash;
  const ranking = ranked(
    regions.flatMap((region) => runsIn(region, clues)),
    (run) =>
      run.score +
      NEIGHBOUR * neighbours(run) +
      END * (same(run, "first") + same(run, "last") + Number(isExact(run))) -
      (0.1 * Math.abs(lineCountOf(run.item) - clues.lineCount)) / (clues.lineCount + 2),
  ).filter(({ score }) => score >= FAINT);
  const [best] = ranking;
  if (!best) return { places: [] };

  const run = best.item;
  const rivals = ranking.filter(({ item }) => !overlaps(item.item, run.item));
  // Lines that were edited where they stand may have a copy of their old text elsewhere.
  const rival = rivals.find(
    ({ item, score }) => score >= best.score - TIE || (neighbours(item) > neighbours(run) && score >= ENOUGH - TIE),
  );
  const beatsOldRivals = run.score > clues.rivalry + TIE / 2 || neighbours(run) === 2;
  const endsKnown =
    Number(same(run, "first") + same(run, "before") > 0) + Number(same(run, "last") + same(run, "after") > 0);
  const areEndsKnown =
    run.score >= NEARLY_SAME || isBlock || endsKnown + Number(lineCountOf(run.item) === clues.lineCount) >= 2;
  // In data, a line with another key or under another heading is another setting.
  const { isProgram, lines } = linesOf(run.item);
  const isOtherSetting = !isProgram && (!same(run, "head") || (lines[0]?.label !== undefined && !same(run, "first")));
  const isSure = best.score >= ENOUGH && !rival && beatsOldRivals && areEndsKnown && !isOtherSetting;
  const grown = (place: CodePlace) =>
    (isBlock && blockOpenedBy(place.source, place.source.lineAt(place.start))) || place;
  return { places: [run, ...(rival ? [rival.item] : [])].map(({ item }) => grown(item)), unsure: !isSure };
}
