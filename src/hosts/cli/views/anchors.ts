import type { AnchoredTask, HubNode, LocatedAnchor, ScanResult, TaskContext } from "../../../app/results.ts";
import { anchorName, doubtAbout, type FoundAnchor, isFound, locationName } from "../../../model/anchor.ts";
import { oneLine, plural, printable } from "../../../model/text.ts";
import { paint, type Style } from "../output.ts";
import { changeLine } from "./change.ts";
import { taskPage } from "./task-page.ts";

const STATE_STYLE: Record<LocatedAnchor["state"], Style> = {
  fresh: "green",
  drifted: "yellow",
  gone: "red",
  ambiguous: "magenta",
};

export function contextPage({ task, anchors }: TaskContext): string {
  const blocks = anchors.map((located) => [
    anchorLine(located),
    ...(located.node ? nodeFacts(located.node) : []),
    ...(isFound(located) ? codeLines(located) : []),
  ]);
  return [taskPage({ ...task, history: [] }), ...blocks.map((lines) => lines.join("\n"))].join("\n\n");
}

export function driftLines(drifted: AnchoredTask[]): string[] {
  if (drifted.length === 0) return ["No unfinished task's code has changed."];
  return drifted.flatMap(({ task, anchors }) => [
    `${paint("cyan", oneLine(task.id))}  ${oneLine(task.title)}`,
    ...anchors.map((located) => `  ${anchorLine(located)}`),
  ]);
}

export function scanLines({ added, gone }: ScanResult): string[] {
  const lines = added.map(({ task, title, path, startLine }) => {
    const what = task ? changeLine("Added", task) : `Would add  ${oneLine(title)}`;
    return `${what}  ${paint("dim", `${oneLine(path)}:${startLine}`)}`;
  });
  return [
    ...(lines.length > 0 ? lines : ["No new TODO or FIXME comments."]),
    ...gone.map((task) => changeLine("The comment is gone from", task)),
  ];
}

export function nodeFacts({ kind, lines, complexity, coverage, tests }: HubNode): string[] {
  const covered = coverage ? `, ${coverage.covered} of ${plural(coverage.total, "line")} covered` : "";
  return [
    `  ${kind}, ${plural(lines, "line")}, complexity ${complexity}${covered}`,
    ...(tests.length > 0 ? [`  Tests: ${oneLine(tests.join(", "))}`] : []),
  ];
}

function anchorLine(located: LocatedAnchor): string {
  return `${paint(STATE_STYLE[located.state], located.state)}  ${oneLine(whereIs(located))}`;
}

function whereIs(located: LocatedAnchor): string {
  const was = anchorName(located.anchor);
  if (located.state === "gone") return located.error ?? was;
  if (located.state === "ambiguous") return `${was} ${doubtAbout(located)}`;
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
