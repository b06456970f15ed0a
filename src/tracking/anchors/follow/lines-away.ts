import { bagOf, leaders, ranked, type Scored, wordsOf } from "../similarity.ts";
import { type CodeFile, type CodePlace, textOf } from "../source.ts";
import { sameLines } from "./alignment.ts";
import type { VersionDiff } from "./change.ts";
import { likeliestFiles, predecessorOf, wordsGained } from "./files.ts";
import { copiesIn, type Line, linesOf, placeOf, wholeFile } from "./line-list.ts";
import { withClosers } from "./lines.ts";
import type { FollowedCode } from "./step.ts";
import { bestWindow } from "./window.ts";

const ALIKE = 0.8;
/** With fewer distinct words than this, the same text is written again by chance. */
const DISTINCTIVE = 10;

/** Looks for lines that have left their place among the new lines of their own file and of others. */
export async function followAway(
  old: CodePlace,
  home: CodeFile | undefined,
  change: VersionDiff,
): Promise<FollowedCode> {
  const { lines: span, first } = linesOf(old);
  const words = new Set(wordsOf(textOf(old))).size;
  if (words < 2) return { places: [] };
  const files = (await change.filesBeside(old.source.path)).filter(({ after }) => !home || after !== home);
  const likely = likeliestFiles(files, wordsGained, { text: textOf(old), most: 12 });
  const tokens = span.flatMap((line) => line.tokens);
  const found = [{ before: old.source, after: home }, ...likely].flatMap(({ before, after }): Scored<CodePlace>[] => {
    if (!after) return [];
    const news = linesOf(wholeFile(after));
    const past = before ?? predecessorOf(after, files);
    const kept = past ? sameLines(linesOf(wholeFile(past)), news) : [];
    // Lines that are wrapped in a new function stay where they were in the file.
    const stayed = new Set(past === old.source ? kept.toSpliced(first - 1, span.length) : kept);
    const copies = copiesIn(news.lines, span).filter((copy) =>
      span.some(({ key }, at) => key && !stayed.has(copy + at)),
    );
    if (copies.length > 0) return copies.map((copy) => ({ item: placeOf(news, copy, copy + span.length), score: 2 }));
    if (tokens.length < 10) return [];
    const fresh = news.lines.map((line, at) => (stayed.has(at) ? line.tokens.map(() => "") : line.tokens));
    const window = bestWindow(fresh, bagOf(tokens), span.length);
    const { from, to } = withClosers(news, window, news.lines.length, span);
    return [{ item: placeOf(news, from, to), score: window.score }];
  });
  const places = leaders(
    ranked(found, ({ score }) => score),
    ALIKE,
    0.02,
  ).map(({ item }) => item);

  const company = places.filter((place) => cameWithNeighbour(old, place));
  const copiesBefore = (source?: CodeFile) => (source ? copiesIn(linesOf(wholeFile(source)).lines, span).length : 0);
  const isBoilerplate = copiesBefore(old.source) > 1 || likely.some(({ before }) => copiesBefore(before) > 0);
  const isCode =
    linesOf(old).isProgram && span.some(({ key, isWordy }) => isWordy && !/^(\/\/|#|\*|\/\*|--)/.test(key));
  if (words >= DISTINCTIVE && !isBoilerplate) return { places: company.length > 0 ? company : places };
  if (company.length > 0) return { places: company, unsure: isBoilerplate || !linesOf(old).isProgram };
  return isCode && places.length > 0 && words >= 3
    ? { places, unsure: isBoilerplate || span.length < 2 }
    : { places: [] };
}

function cameWithNeighbour(old: CodePlace, now: CodePlace): boolean {
  const news = neighboursOf(now);
  return neighboursOf(old).some((line, side) => line !== undefined && line.key === news[side]?.key);
}

function neighboursOf(place: CodePlace): (Line | undefined)[] {
  const { lines } = linesOf(wholeFile(place.source));
  const { startLine, endLine } = place.source.linesOf(place);
  const isTelling = ({ tokens }: Line) => tokens.length > 1;
  return [lines.slice(0, startLine - 1).findLast(isTelling), lines.slice(endLine).find(isTelling)];
}
