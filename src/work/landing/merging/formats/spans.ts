import type { Entry, Group, Identity, Part } from "../entries.ts";

/** Where a format has found an entry, without its comments or separator. */
export interface Span extends Identity {
  start: number;
  end: number;
  lists?: SpanList[];
}

/** Neighbouring entries. Between `start` and `end`, all that is in none of them is white space, a separator or a comment. */
export interface SpanList {
  start: number;
  end: number;
  spans: Span[];
  label?: string;
  separator?: ",";
}

/** Cuts a stretch of text into parts, which put together are exactly that text. */
export function partsOf(text: string, lists: SpanList[], start = 0, end = text.length): Part[] {
  const parts: Part[] = [];
  let at = start;
  for (const list of lists) {
    const { group, end: groupEnd } = groupOf(text, list);
    parts.push(text.slice(at, list.start), group);
    at = groupEnd;
  }
  return [...parts, text.slice(at, end)];
}

/** Where the text before `end` stops, white space aside. */
export function trimmedEnd(text: string, end: number): number {
  let at = end;
  while (at > 0 && /\s/.test(text.charAt(at - 1))) at--;
  return at;
}

/** The same, and above any lines of `#` comments. Where indenting makes a block, parsers leave those out of it. */
export function aboveComments(text: string, end: number): number {
  let at = trimmedEnd(text, end);
  for (let line = lineBefore(text, at); /^\s*#/.test(line); line = lineBefore(text, at))
    at = trimmedEnd(text, at - line.length);
  return at;
}

export function lineBefore(text: string, end: number): string {
  return text.slice(text.lastIndexOf("\n", end - 1) + 1, end);
}

function groupOf(text: string, list: SpanList): { group: Group; end: number } {
  const { spans, separator = "", label = "" } = list;
  const group: Group = { label, entries: [], separator, endsWithSeparator: false };
  let at = list.start;
  for (const [index, { start, end, lists = [], ...identity }] of spans.entries()) {
    const apart = separator ? "" : commentApart(text.slice(at, start), at === 0 && identity.kind === "import");
    if (apart) group.entries.push(commentEntry(apart));
    at += apart.length;
    const gap = /^\s*/.exec(text.slice(at, start))?.[0] ?? "";
    const from = at + gap.length;

    const mark = (separator && /^[ \t]*,/.exec(text.slice(end, list.end))?.[0]) || "";
    const lineEnd = text.indexOf("\n", end);
    const isLastOnLine = lineEnd >= 0 && lineEnd <= (spans[index + 1]?.start ?? list.end);
    at = isLastOnLine ? lineEnd : end + mark.length;
    // With no closing bracket, the rest of the line belongs to the last entry within.
    const isOpen = !separator && (lists.at(-1)?.end ?? 0) >= end;
    const to = isOpen ? at : end;
    const inner = lists.map((each) => (isOpen && each.end >= end ? { ...each, end: to } : each));
    const remark = text.slice(to + mark.length, at);
    // With the spread first, V8 takes several times as long to make each.
    group.entries.push({ gap, parts: partsOf(text, inner, from, to), text: text.slice(from, to), remark, ...identity });
    group.endsWithSeparator = mark !== "";
  }
  return { group, end: at };
}

/** Of what precedes an entry, the comments that are not about it: those above a blank line, or at the head of the file. */
function commentApart(before: string, isHead: boolean): string {
  if (isHead || before.startsWith("#!")) return before.trimEnd();
  return (/^[\s\S]*\S(?=[^\S\n]*\n[^\S\n]*\n)/.exec(before)?.[0] ?? "").trimEnd();
}

function commentEntry(written: string): Entry {
  const text = written.trimStart();
  const gap = written.slice(0, -text.length);
  return { kind: "comment", name: text, defines: [], gap, parts: [text], text, remark: "" };
}
