import type { Identity, Reader } from "../entries.ts";
import { requirementName } from "./data.ts";
import { partsOf, type Span } from "./spans.ts";

/** Files such as `.gitignore`. A pattern that takes others back depends on its place. */
export const readPatterns = lineReader(/^#/, (line) => (line.startsWith("!") ? undefined : line));

export const readRequirements = lineReader(/^#/, (line) => (line.startsWith("-") ? undefined : requirementName(line)));

/** Each line is an entry, with the lines that a backslash joins to it. `nameOf` gives no name to one that does not stand alone. */
export function lineReader(comment: RegExp, nameOf: (line: string) => string | undefined): Reader {
  return (text) => {
    const spans = linesIn(text, comment).map(({ line, ...range }) => ({ ...itemNamed(nameOf(line), line), ...range }));
    return { parts: partsOf(text, [{ start: 0, end: text.length, spans }]) };
  };
}

/** A `go.mod` has directives, each on a line or with a block of lines in brackets. */
export const readGoModule: Reader = (text) => {
  const spans: Span[] = [];
  let block: { span: Span; spans: Span[] } | undefined;
  for (const { line, start, end } of linesIn(text, /^\/\//)) {
    const [first = "", second = ""] = line.split(/\s+/);
    if (block && first === ")") {
      block.span.end = end;
      block = undefined;
    } else if (block) block.spans.push({ ...itemNamed(first, line), start, end });
    else if (second === "(") {
      const span: Span = { kind: "definition", name: first, defines: [], gathers: true, start, end };
      block = { span, spans: [] };
      span.lists = [{ start: end, end: text.length, spans: block.spans }];
      spans.push(span);
    } else
      spans.push({
        ...itemNamed(/^(module|go|toolchain)$/.test(first) ? first : `${first} ${second}`, line),
        start,
        end,
      });
  }
  return block ? undefined : { parts: partsOf(text, [{ start: 0, end: text.length, spans }]) };
};

/** For lock files in which a line belongs to the last one that is indented less, as Bundler's and the first Yarn's. */
export const readIndented: Reader = (text) => {
  const top: Span[] = [];
  const open: { indent: number; span: Span; spans: Span[] }[] = [];
  for (const { line, start, end } of linesIn(text, /^#/)) {
    const indent = start - text.lastIndexOf("\n", start);
    while ((open.at(-1)?.indent ?? 0) >= indent) open.pop();
    const spans: Span[] = [];
    const name = line.replace(/^(version|resolved|integrity) .*| \(.*/, "$1");
    const span: Span = { ...itemNamed(name, line), start, end, lists: [{ start: end, end: text.length, spans }] };
    (open.at(-1)?.spans ?? top).push(span);
    for (const above of open) above.span.end = end;
    open.push({ indent, span, spans });
  }
  return { parts: partsOf(text, [{ start: 0, end: text.length, spans: top }]) };
};

function itemNamed(name: string | undefined, line: string): Identity {
  return name === undefined
    ? { kind: "other", name: line, defines: [] }
    : { kind: "item", name, defines: [name], sortsAs: name.replace(/^"/, "") };
}

function linesIn(text: string, comment: RegExp): { line: string; start: number; end: number }[] {
  return [...text.matchAll(/\S(?:\\\r?\n|.)*/g)]
    .map(({ 0: written, index }) => ({ line: written.trimEnd(), start: index, end: index + written.trimEnd().length }))
    .filter(({ line }) => !comment.test(line));
}
