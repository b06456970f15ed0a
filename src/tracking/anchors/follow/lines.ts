import { diffArrays } from "diff";
import { bagOf, leaders, memoised, ranked, type Scored, tokensOf, wordsOf } from "../similarity.ts";
import { type CodeFile, type CodePlace, textOf, wholeOf } from "../source.ts";
import type { VersionDiff } from "./change.ts";
import { likeliestFiles, predecessorOf, wordsGained } from "./files.ts";
import { bestWindow } from "./window.ts";

/** Whole lines of a file, without their white space. */
interface Lines {
  source: CodeFile;
  /** The number of `keys[0]`. */
  first: number;
  keys: string[];
  tokens: string[][];
}

const MOST_EDITS = 2000;
/** How alike text must be: where the old text was, where other lines changed too, and anywhere else. */
const [IN_PLACE, NEARBY, ELSEWHERE] = [0.4, 0.65, 0.8];

const linesOf = memoised((place: CodePlace): Lines => {
  const { source } = place;
  const { startLine, endLine } = source.linesOf(place);
  const lines = textOf({ source, ...source.rangeOfLines(startLine, endLine) }).split("\n");
  return { source, first: startLine, keys: lines.map((line) => line.replace(/\s+/g, "")), tokens: lines.map(tokensOf) };
});
export const wholeFile = memoised(wholeOf);

/** Follows lines from the symbol or file that held them into what that became. */
export function followWithin(old: CodePlace, before: CodePlace, after: CodePlace): CodePlace[] {
  const [span, olds, news] = [linesOf(old), linesOf(before), linesOf(after)];
  const from = span.first - olds.first;
  const to = from + span.keys.length;
  const copies = copiesIn(news, span);
  const kept = keptLines(olds, news);

  const [only, another] = copies;
  if (only !== undefined && another === undefined && copiesIn(olds, span).length === 1) {
    return [placeOf(news, only, only + span.keys.length)];
  }
  // Between the nearest lines on either side that are still there.
  const above = kept.findLastIndex((now, index) => index < from && now >= 0);
  const below = kept.findIndex((now, index) => index >= to && now >= 0);
  const [top, bottom] = [(kept[above] ?? -1) + 1, kept[below] ?? news.keys.length];
  const between = copies.filter((copy) => copy >= top && copy + span.keys.length <= bottom);
  if (between.length > 0) return between.map((copy) => placeOf(news, copy, copy + span.keys.length));

  const alone = above === from - 1 && (below < 0 ? olds.keys.length : below) === to;
  const window = bestWindow(news.tokens.slice(top, bottom), bagOf(span.tokens.flat()), span.keys.length);
  const [first = -1, last = -1] = [kept[from], kept[to - 1]];
  const survivors = kept.slice(from, to).filter((now) => (news.tokens[now]?.length ?? 0) > 0).length;
  const framed = first >= 0 && last >= 0 && survivors > 0;
  if (!framed && window.score < (alone || survivors > 0 ? IN_PLACE : NEARBY)) return [];
  const start = first >= 0 ? first : top + window.from;
  const end = last >= 0 ? last + 1 : withClosers(news, top + window.to, bottom, span);
  return start < end ? [placeOf(news, start, end)] : [];
}

/** Looks for lines that have left their place among the new lines of their own file and of others. */
export async function followAway(
  old: CodePlace,
  home: CodeFile | undefined,
  change: VersionDiff,
): Promise<CodePlace[]> {
  const span = linesOf(old);
  if (wordsOf(textOf(old)).length < 3) return [];
  const files = (await change.filesBeside(old.source.path)).filter(({ after }) => !home || after !== home);
  const likely = likeliestFiles(files, wordsGained, { text: textOf(old), most: 12 });
  const found = [{ before: old.source, after: home }, ...likely].flatMap(({ before, after }): Scored<CodePlace>[] => {
    if (!after) return [];
    const news = linesOf(wholeFile(after));
    const past = before ?? predecessorOf(after, files);
    const kept = past ? keptLines(linesOf(wholeFile(past)), news) : [];
    // Lines that are wrapped in a new function stay where they were in the file.
    const stayed = new Set(past === old.source ? kept.toSpliced(span.first - 1, span.keys.length) : kept);
    const isNew = (line: number) => !stayed.has(line);
    const copies = copiesIn(news, span).filter((copy) => span.keys.some((key, at) => key && isNew(copy + at)));
    if (copies.length > 0) {
      return copies.map((copy) => ({ item: placeOf(news, copy, copy + span.keys.length), score: 2 }));
    }
    if (span.tokens.flat().length < 10) return [];
    const fresh = news.tokens.map((tokens, line) => (isNew(line) ? tokens : tokens.map(() => "")));
    const { from, to, score } = bestWindow(fresh, bagOf(span.tokens.flat()), span.keys.length);
    return [{ item: placeOf(news, from, withClosers(news, to, news.keys.length, span)), score }];
  });
  const ranking = ranked(found, ({ score }) => score);
  return leaders(ranking, ELSEWHERE, 0.02).map(({ item }) => item);
}

const alignments = memoised((_olds: Lines) => new WeakMap<Lines, number[]>());

/** For each old line, its index among the new ones, or -1. */
function keptLines(olds: Lines, news: Lines): number[] {
  const known = alignments(olds).get(news);
  if (known) return known;
  const kept = olds.keys.map(() => -1);
  let [old, now] = [0, 0];
  for (const { added, removed, count } of diffArrays(olds.keys, news.keys, { maxEditLength: MOST_EDITS }) ?? []) {
    for (let line = 0; !added && !removed && line < count; line++) kept[old + line] = now + line;
    if (!added) old += count;
    if (!removed) now += count;
  }
  alignments(olds).set(news, kept);
  return kept;
}

function copiesIn({ keys }: Lines, span: Lines): number[] {
  return [...keys.keys()].filter((start) => span.keys.every((key, line) => keys[start + line] === key));
}

/** Closing brackets have no tokens, so a window stops short of them. Takes those that the old lines also closed. */
function withClosers(news: Lines, end: number, limit: number, span: Lines): number {
  const closes = /[)}\]][;,]?$/.test(span.keys.at(-1) ?? "");
  let line = end;
  while (closes && line < limit && /^[)}\];,]+$/.test(news.keys[line] ?? "")) line++;
  return line;
}

function placeOf({ source, first }: Lines, from: number, to: number): CodePlace {
  return { source, ...source.rangeOfLines(first + from, first + to - 1) };
}
