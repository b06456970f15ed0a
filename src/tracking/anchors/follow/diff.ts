import { structuredPatch } from "diff";
import { keepHead } from "../../../model/text.ts";
import { codeOf, MOST_CODE_CHARACTERS } from "../location.ts";
import type { CodePlace } from "../source.ts";

/** Unified, with the line numbers that each side has in its file. */
export function diffOf(before: CodePlace, after: CodePlace): string {
  const linesOf = (place: CodePlace) => `${codeOf(place).replace(/\n$/, "")}\n`;
  const inFile = ({ source, start }: CodePlace, line: number) => source.lineAt(start) + line - 1;
  const patch = structuredPatch("", "", linesOf(before), linesOf(after), "", "", { context: 3, maxEditLength: 2000 });
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${inFile(before, oldStart)},${oldLines} +${inFile(after, newStart)},${newLines} @@`,
    ...lines,
  ]);
  const header = [`--- a/${before.source.path}`, `+++ b/${after.source.path}`];
  return keepHead([...header, ...(hunks ?? ["[too many changes to show]"])].join("\n"), MOST_CODE_CHARACTERS);
}
