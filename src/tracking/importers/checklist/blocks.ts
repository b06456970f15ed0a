import MarkdownIt, { type Token } from "markdown-it";
import { LIMITS } from "../../../model/limits.ts";

/** A block of Markdown. Lines count from 1, and columns from 0. */
export interface Block {
  type: "heading" | "paragraph" | "code" | "list" | "item" | "quote" | "other";
  line: number;
  column: number;
  /** Its last line that is not empty. */
  end: number;
  /** A heading's level. */
  depth: number;
  isOrdered: boolean;
  children: Block[];
}

const TYPES: Record<string, Block["type"]> = {
  heading_open: "heading",
  paragraph_open: "paragraph",
  fence: "code",
  bullet_list_open: "list",
  ordered_list_open: "list",
  list_item_open: "item",
  blockquote_open: "quote",
};
const LINE_START = /^([ \t]*)(?:([-*+]|\d{1,9}[.)])(?:[ \t]+|$))?/;
/** Straight under an item, such a line is part of it though it is not indented. */
const WRAPPED_TEXT = /^\p{L}|^\*\*/u;
/** One more column, and Markdown would take the line for code. */
const MOST_INDENT = 3;

// Indented code and HTML would hide the checkboxes in them, as under <details>.
const markdown = new MarkdownIt("commonmark", { html: false, maxNesting: LIMITS.nestingLevels * 10 }).disable("code");

/** The outermost blocks, in time proportional to the text's length. */
export function blocksOf(text: string): Block[] {
  const lines = text.split("\n");
  const tokens: Token[] = [];
  markdown.block.parse(withoutStrayIndents(lines).join("\n"), markdown, {}, tokens);

  const outermost: Block[] = [];
  const open: Block[] = [];
  for (const { type, tag, map, nesting } of tokens) {
    if (nesting < 0) open.pop();
    if (!map || type === "inline") continue;
    const parent = open.at(-1);
    const line = map[0] + 1;
    let end = map[1];
    while (end > line && lines[end - 1]?.trim() === "") end--;
    const block: Block = {
      type: TYPES[type] ?? "other",
      line,
      column: columnOf(lines[line - 1] ?? "", line, open),
      end,
      depth: Number(/^h(\d)/.exec(tag)?.[1] ?? 0),
      isOrdered: tag === "ol",
      children: [],
    };
    (parent?.children ?? outermost).push(block);
    if (nesting > 0) open.push(block);
  }
  return outermost;
}

/** Tokens give only lines. A block starts after the marks that the blocks around it have on its first. */
function columnOf(text: string, line: number, around: Block[]): number {
  let rest = text.trimStart();
  for (const outer of around) {
    if (outer.type === "quote") rest = rest.replace(/^>\s*/, "");
    else if (outer.type === "item" && outer.line === line) rest = rest.replace(LINE_START, "");
  }
  return text.length - rest.length;
}

/** Each line stays under the list item that it was under, but no further in than Markdown allows. */
function withoutStrayIndents(lines: string[]): string[] {
  const items: { was: number; is: number }[] = [];
  return lines.map((line, index) => {
    const isWrapped = WRAPPED_TEXT.test(line) && lines[index - 1]?.trim();
    if (isWrapped || line.trim() === "") return line;
    const [start = "", indent = "", marker] = LINE_START.exec(line) ?? [];
    const width = widthOf(indent);
    while (width < (items.at(-1)?.was ?? 0)) items.pop();
    const { was = 0, is = 0 } = items.at(-1) ?? {};
    const moved = " ".repeat(is + Math.min(width - was, MOST_INDENT));
    if (marker === undefined) return moved + line.slice(indent.length);
    const inner = start === line ? width + marker.length + 1 : widthOf(start);
    const sign = marker.padEnd(Math.min(inner - width, marker.length + 1 + MOST_INDENT));
    items.push({ was: inner, is: moved.length + sign.length });
    return moved + sign + line.slice(start.length);
  });
}

function widthOf(start: string): number {
  return [...start].reduce((width, character) => width + (character === "\t" ? 4 - (width % 4) : 1), 0);
}
