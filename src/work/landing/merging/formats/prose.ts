import type { Identity, Reader } from "../entries.ts";
import { partsOf, type Span } from "./spans.ts";

type Dialect = "markdown" | "rest" | "plain";

interface Line {
  /** Without the white space at either end, which `start` and `end` leave out too. */
  text: string;
  start: number;
  end: number;
  indent: number;
}

/** A heading has a level, and takes the blocks after it as its own. */
type Block = Span & { level?: number };

const BULLET = /^[-*+•]\s+\S/;
const NUMBERED = /^(\d+|#)[.)]\s+\S/;
const RULE = /^([-*_])(\s*\1){2,}$/;
const UNDERLINE = /^([=\-~^"'`#*+:._])\1{2,}$/;
const HASHES = /^#{1,6}(?=\s+\S)/;
const LINK = /^(?:\[([^\]]+)\]:\s|\.\. _([^:]+):\s+\S)/;
/** Shorter lists are often in order by chance. */
const FEWEST_SORTED = 4;

/** Reads sections, list items, table rows and link targets. Paragraphs, code and numbered steps do not stand alone. */
export function proseReader(dialect: Dialect): Reader {
  return (text) => {
    const blocks = new BlockReader(dialect, linesOf(text)).read();
    const links = blocks.splice(blocks.findLastIndex((block) => !LINK.test(text.slice(block.start, block.end))) + 1);
    const spans = [...intoSections(blocks), ...links.map((link): Span => ({ ...link, kind: "footnote" }))];
    return { parts: partsOf(text, [{ start: 0, end: text.length, spans }]) };
  };
}

class BlockReader {
  readonly #dialect: Dialect;
  readonly #lines: Line[];
  /** The column at which the enclosing item's text begins. */
  readonly #margin: number;
  /** In reST, each new way of underlining is the next level. */
  readonly #underlines: string[];

  constructor(dialect: Dialect, lines: Line[], margin = 0) {
    this.#dialect = dialect;
    this.#lines = lines;
    this.#margin = margin;
    this.#underlines = dialect === "markdown" ? ["=", "-"] : [];
  }

  read(): Block[] {
    const blocks: Block[] = [];
    for (let at = 0; at < this.#lines.length; at++) {
      if (this.#text(at) === "") continue;
      const [block, last] =
        this.#verbatim(at) ?? this.#heading(at) ?? this.#item(at) ?? this.#row(at) ?? this.#paragraph(at);
      blocks.push(block);
      at = last;
    }
    const items = blocks.filter(({ kind }) => kind === "item");
    if (isAlphabetical(items)) for (const item of items) item.sortsAs = item.name;
    return blocks;
  }

  /** Code, comments and front matter, in which nothing is a heading or an item. */
  #verbatim(at: number): [Block, number] | undefined {
    const { text, indent, start } = this.#line(at);
    const until = (closes: (text: string) => boolean, from = at + 1) =>
      this.#plain(
        at,
        Math.min(
          this.#find(from, (line) => closes(line.text)),
          this.#lastWritten(this.#lines.length),
        ),
      );
    if (this.#dialect === "rest")
      return /^\.\. (?!_)|::$/.test(text) && !BULLET.test(text) ? this.#plain(at, this.#lastUnder(at)) : undefined;
    const fence = (this.#dialect === "markdown" ? /^(`{3,}(?!.*`)|~{3,})/ : /^`{3,}(?!.*`)/).exec(text)?.[0];
    if (fence) return until((line) => line.startsWith(fence) && /^(`+|~+)$/.test(line));
    if (this.#dialect === "plain") return undefined;
    if (start === 0 && /^(---|\+\+\+)$/.test(text)) return until((line) => line === text);
    if (/^<(!--|pre|script|style)/.test(text)) return until((line) => /-->|<\/(pre|script|style)>/.test(line), at);
    return indent >= this.#margin + 4 ? this.#plain(at, at) : undefined;
  }

  #heading(at: number): [Block, number] | undefined {
    const heading = (name: string, level: number, last: number): [Block, number] => {
      const sortsAs = newestFirst(name);
      const span = this.#span(at, last, {
        kind: "section",
        name,
        defines: [name],
        gathers: true,
        sortsAs,
        isTitled: true,
      });
      return [{ level, ...span }, last];
    };
    const text = this.#text(at);
    if (this.#margin > 0) return undefined;
    const hashes = this.#dialect === "rest" ? undefined : HASHES.exec(text)?.[0];
    if (hashes) return heading(text, hashes.length, at);

    const isOverlined = this.#dialect !== "markdown" && UNDERLINE.test(text) && this.#text(at + 2) === text;
    const [title, under] = [this.#text(at + Number(isOverlined)), this.#text(at + Number(isOverlined) + 1)];
    if (title === "" || BULLET.test(title) || !UNDERLINE.test(under)) return undefined;
    const style = under.slice(0, isOverlined ? 2 : 1);
    if (this.#dialect !== "markdown" && !this.#underlines.includes(style)) this.#underlines.push(style);
    const level = this.#underlines.indexOf(style) + 1;
    return level > 0 ? heading(title, level, at + Number(isOverlined) + 1) : undefined;
  }

  #item(at: number): [Block, number] | undefined {
    const { text, indent } = this.#line(at);
    if (!(BULLET.test(text) || NUMBERED.test(text)) || RULE.test(text)) return undefined;
    const opening = this.#lastOfParagraph(at);
    const last = this.#lastUnder(at, opening);
    const words = this.#lines.slice(at, opening + 1).map((line) => line.text);
    const span = this.#span(at, last, { kind: BULLET.test(text) ? "item" : "other", name: text, defines: [] });
    if (span.kind === "item") span.defines = [words.join(" ")];
    const margin = indent + (/^\S+\s+/.exec(text)?.[0].length ?? 0);
    const spans = new BlockReader(this.#dialect, this.#lines.slice(opening + 1, last + 1), margin).read();
    return [{ lists: [{ start: this.#line(opening).end, end: span.end, spans }], ...span }, last];
  }

  /** A table's row, or a link's target. */
  #row(at: number): [Block, number] | undefined {
    const text = this.#text(at);
    const [, label, target = label?.toLowerCase()] = LINK.exec(text) ?? [];
    const last = this.#lastUnder(at);
    if (target) return [this.#span(at, last, { kind: "key", name: target, defines: [`[${target}]`] }), last];
    if (this.#dialect !== "markdown" || !text.startsWith("|")) return undefined;
    const isHead = [at, at + 1].some((index) => /^\|[\s:|-]*-[\s:|-]*$/.test(this.#text(index)));
    const name = `| ${text.split("|")[1]?.trim()}`;
    return isHead ? this.#plain(at, at) : [this.#span(at, at, { kind: "item", name, defines: [name] }), at];
  }

  #paragraph(at: number): [Block, number] {
    const last = this.#lastOfParagraph(at);
    const quotes = this.#dialect === "rest" && this.#text(last).endsWith("::");
    return this.#plain(at, quotes ? this.#lastUnder(at, last) : last);
  }

  #lastOfParagraph(at: number): number {
    const interrupts = ({ text }: Line) =>
      text === "" || [BULLET, NUMBERED, HASHES, RULE, /^(```|~~~|<!--|\|)/].some((start) => start.test(text));
    return this.#find(at + 1, interrupts) - 1;
  }

  /** The last of the lines after `from` that are indented further than this one. */
  #lastUnder(at: number, from = at): number {
    const { indent } = this.#line(at);
    return this.#lastWritten(this.#find(from + 1, (line) => line.text !== "" && line.indent <= indent));
  }

  #lastWritten(before: number): number {
    let at = before - 1;
    while (at > 0 && this.#text(at) === "") at--;
    return at;
  }

  #find(from: number, test: (line: Line) => boolean): number {
    let at = from;
    while (at < this.#lines.length && !test(this.#line(at))) at++;
    return at;
  }

  #plain(at: number, last: number): [Block, number] {
    return [this.#span(at, last, { kind: "other", name: this.#text(at), defines: [] }), last];
  }

  #span(at: number, last: number, identity: Identity): Span {
    return { start: this.#line(at).start, end: this.#line(last).end, ...identity };
  }

  #line(at: number): Line {
    return this.#lines[at] as Line;
  }

  #text(at: number): string {
    return this.#lines[at]?.text ?? "";
  }
}

/** Long lists that are kept in order by hand have a few slips. */
function isAlphabetical(items: Span[]): boolean {
  const slips = items.filter(({ name }, index) => name.localeCompare(items[index - 1]?.name ?? "", "en") < 0);
  return items.length >= FEWEST_SORTED && slips.length <= items.length / 10;
}

/** Sorts a changelog's releases. */
function newestFirst(title: string): string | undefined {
  if (/^\W*unreleased/i.test(title)) return "0";
  const numbers = /^\W*(?:v|version |release )?(\d+(?:[.-]\d+)+)(?![.\d]* +[a-z])/i.exec(title)?.[1];
  return numbers?.replace(/\d+/g, (number) => `${9_999_999 - Number(number)}`);
}

function intoSections(blocks: Block[]): Span[] {
  const top: Span[] = [];
  const open: { level: number; section: Span; spans: Span[] }[] = [];
  for (const { level, ...span } of blocks) {
    while (level !== undefined && (open.at(-1)?.level ?? 0) >= level) open.pop();
    (open.at(-1)?.spans ?? top).push(span);
    for (const { section } of open) section.end = span.end;
    if (level === undefined) continue;
    const spans: Span[] = [];
    span.lists = [{ start: span.end, end: Number.POSITIVE_INFINITY, spans }];
    open.push({ level, section: span, spans });
  }
  return top;
}

function linesOf(text: string): Line[] {
  let offset = 0;
  return text.split("\n").map((written) => {
    const trimmed = written.trim();
    const margin = written.slice(0, written.indexOf(trimmed));
    const start = offset + margin.length;
    offset += written.length + 1;
    return { text: trimmed, start, end: start + trimmed.length, indent: margin.replaceAll("\t", "    ").length };
  });
}
