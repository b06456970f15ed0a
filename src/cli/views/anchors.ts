import { anchorName, type FoundAnchor, isFound, locationName } from "../../model/anchor.ts";
import { oneLine, printable } from "../../model/text.ts";
import type { TaskContext } from "../../tasks/anchoring/context.ts";
import type { LocatedAnchor } from "../../tasks/anchoring/whereabouts.ts";
import { paint, type Style } from "../output.ts";
import { taskPage } from "./task-page.ts";

const STATE_STYLE: Record<LocatedAnchor["state"], Style> = {
  fresh: "green",
  drifted: "yellow",
  gone: "red",
  ambiguous: "magenta",
};

export function contextPage({ task, anchors }: TaskContext): string {
  const blocks = anchors.map((located) => [anchorLine(located), ...(isFound(located) ? codeLines(located) : [])]);
  return [taskPage({ ...task, history: [] }), ...blocks.map((lines) => lines.join("\n"))].join("\n\n");
}

export function anchorLine(located: LocatedAnchor): string {
  return `${paint(STATE_STYLE[located.state], located.state)}  ${oneLine(whereIs(located))}`;
}

function whereIs(located: LocatedAnchor): string {
  const was = anchorName(located.anchor);
  if (located.state === "gone") return located.error ?? was;
  if (located.state === "ambiguous") return `${was} may be ${located.candidates.map(locationName).join(" or ")}`;
  return locationName(located) + (located.moved ? ` (was ${was})` : "");
}

function codeLines({ code, diff, startLine, endLine }: FoundAnchor): string[] {
  const gutter = (line: number) => paint("dim", `${line}`.padStart(`${endLine}`.length + 2));
  const numbered = printable(code.replace(/\n$/, ""))
    .split("\n")
    .map((line, index) => `${gutter(startLine + index)}  ${line}`.trimEnd());
  const changes = diff === undefined ? [] : ["", ...printable(diff).split("\n")];
  const styleOf = (line: string): Style => (line[0] === "+" ? "green" : line[0] === "-" ? "red" : "dim");
  return [...numbered, ...changes.map((line) => line && `  ${paint(styleOf(line), line)}`)];
}
