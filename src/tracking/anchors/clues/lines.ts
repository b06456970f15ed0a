import type { LineClues } from "../fingerprint.ts";
import { type Line, linesOf, wholeFile } from "../follow/line-list.ts";
import { featuresAt, isIn, type Mark, markOf, resemblanceOf } from "../sample.ts";
import { memoised, type Scored } from "../similarity.ts";
import { type CodeFile, type CodePlace, textOf } from "../source.ts";

/** Whole lines that may be the wanted ones. The score is their resemblance. */
export interface Run extends Scored<CodePlace> {
  marks: LineClues["marks"];
}

/** How many lines more or fewer than the wanted ones a run may have. */
const SLACK = 3;
const MOST_LINES_COMPARED = 2_000_000;

/** For each line, its own mark, those of the nearest with a word on either side, and that of the one it is under. */
const surveyOf = memoised((source: CodeFile) => {
  const { lines, isProgram } = linesOf(wholeFile(source));
  // A setting is known by its key, whatever its value.
  const marks = new Map(
    lines.map((line) => [
      line,
      markOf((!isProgram && line.label) || line.key.replace(/[,;]/g, "").replace(/['`]/g, '"')),
    ]),
  );
  const mark = (line: Line | undefined): Mark => (line && marks.get(line)) ?? markOf("\n");
  const nearest = (order: Line[]) => {
    let last: Line | undefined;
    return order.map((line) => {
      const found = mark(last);
      if (line.isWordy) last = line;
      return found;
    });
  };
  const [above, below] = [nearest(lines), nearest(lines.toReversed()).reverse()];
  return lines.map((line, at) => ({
    own: mark(line),
    before: above[at] ?? "",
    after: below[at] ?? "",
    head: markOf(line.head?.key ?? ""),
  }));
});

export function lineMarksOf(place: CodePlace): LineClues["marks"] {
  const { startLine, endLine } = place.source.linesOf(place);
  const [first, last] = [startLine, endLine].map((line) => surveyOf(place.source)[line - 1]);
  return {
    first: first?.own ?? "",
    last: last?.own ?? "",
    before: first?.before ?? "",
    after: last?.after ?? "",
    head: first?.head ?? "",
  };
}

/** The runs in a region that are about as long as the wanted lines and have anything of theirs. */
export function runsIn(region: CodePlace, { sample, lineCount, marks }: Omit<LineClues, "rivalry">): Run[] {
  const { source } = region;
  const { startLine, endLine } = source.linesOf(region);
  const lines = Array.from({ length: endLine - startLine + 1 }, (_, index) => {
    const place = { source, ...source.rangeOfLines(startLine + index, startLine + index) };
    const features = [...featuresAt(place)];
    const [{ first, before }, isBlank] = [lineMarksOf(place), textOf(place).trim() === ""];
    const mayOpen =
      first === marks.first ||
      (before === marks.before && !isBlank) ||
      features.some((feature) => isIn(sample, feature));
    return { features, mayOpen, isBlank };
  });
  const slack = Math.max(SLACK, Math.ceil(lineCount / 4));
  const runs: Run[] = [];
  let budget = MOST_LINES_COMPARED;
  for (const [from, { mayOpen }] of lines.entries()) {
    if (budget < 0 || !mayOpen) continue;
    const features = new Set<number>();
    for (const [more, line] of lines.slice(from, from + lineCount + slack).entries()) {
      for (const feature of line.features) features.add(feature);
      if (more + 1 < lineCount - slack || (line.isBlank && more + 1 !== lineCount)) continue;
      const item = { source, ...source.rangeOfLines(startLine + from, startLine + from + more) };
      runs.push({ item, score: resemblanceOf(sample, features), marks: lineMarksOf(item) });
      budget -= more + 1;
    }
  }
  return runs;
}

/** Whether the lines that stood on either side of the wanted ones now follow each other. */
export function neighboursMeet(region: CodePlace, { marks }: LineClues): boolean {
  const { startLine, endLine } = region.source.linesOf(region);
  return surveyOf(region.source)
    .slice(startLine - 1, endLine)
    .some(({ own, after }) => own === marks.before && after === marks.after);
}
