import { type Bag, bagOf, memoised, similarity, tokensOf } from "../similarity.ts";
import { type CodeFile, type CodePlace, textOf, wholeOf } from "../source.ts";
import { indentOf } from "../syntax/blocks.ts";
import { isProgram, languageIn } from "../syntax/languages.ts";

export interface Line {
  /** Its text without white space. */
  key: string;
  tokens: string[];
  bag: Bag;
  /** It has a letter or a digit. Others are alike everywhere. */
  isWordy: boolean;
  /** The name that it gives a value to. */
  label: string | undefined;
  /** The nearest line above that is indented less. */
  head: Line | undefined;
  indent: number;
}

/** Whole lines of a file. */
export interface LineList {
  source: CodeFile;
  /** The number of `lines[0]`. */
  first: number;
  lines: Line[];
  isProgram: boolean;
}

const LABEL =
  /^\s*(?:(?:-|export|const|let|var|val|local)\s+)*["']?([\w$.@/-]+)["']?(?:\s*(?::(?!:)|[<>~:]?=)|\s+v?\d\S*$)/;

export const wholeFile = memoised(wholeOf);

export const linesOf = memoised((place: CodePlace): LineList => {
  const { source } = place;
  const { startLine, endLine } = source.linesOf(place);
  let above: Line | undefined;
  const texts = textOf({ source, ...source.rangeOfLines(startLine, endLine) }).split("\n");
  const lines = texts.map((text) => {
    const [tokens, indent, isWordy] = [tokensOf(text), indentOf(text), /[\p{L}\p{N}]/u.test(text)];
    let head = above;
    while (head && head.indent >= indent) head = head.head;
    const line = {
      key: text.replace(/\s+/g, ""),
      tokens,
      bag: bagOf(tokens),
      isWordy,
      label: LABEL.exec(text)?.[1],
      head,
      indent,
    };
    if (isWordy) above = line;
    return line;
  });
  return { source, first: startLine, lines, isProgram: isProgram(languageIn(source)) };
});

/** The end is exclusive. */
export function placeOf({ source, first }: LineList, from: number, to: number): CodePlace {
  return { source, ...source.rangeOfLines(first + from, first + to - 1) };
}

export function likenessOfLines(a: Line[], b: Line[]): number {
  return similarity(bagOf(a.flatMap(({ tokens }) => tokens)), bagOf(b.flatMap(({ tokens }) => tokens)));
}

/** Where each copy of `wanted` starts. */
export function copiesIn(lines: Line[], wanted: Line[]): number[] {
  return [...lines.keys()].filter((start) => wanted.every(({ key }, at) => lines[start + at]?.key === key));
}

/** Whether `now` is under the line that `old` was indented under, however much deeper. */
export function staysInBlock(old: Line, now: Line): boolean {
  let { head } = now;
  while (head && head.key !== old.head?.key) head = head.head;
  return head?.key === old.head?.key;
}
