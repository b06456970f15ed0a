import { createHash } from "node:crypto";
import { CoppiceError } from "../../model/errors.ts";
import { decodeText } from "../../model/text.ts";

/** Offsets into a source's `text`. The end is exclusive. */
export interface Range {
  start: number;
  end: number;
}

/** Some code, in one version of one file. */
export interface CodePlace extends Range {
  source: CodeFile;
  /** The symbol that it is, or lies in. */
  symbol?: string;
}

/** One version of a text file. Everything works on `text`, so line endings and a byte order mark change nothing. */
export class CodeFile {
  readonly path: string;
  readonly bytes: Buffer;
  readonly text: string;
  #lineStarts: number[] | undefined;
  #digest: string | undefined;

  constructor(path: string, bytes: Buffer) {
    if (bytes.includes(0)) {
      throw new CoppiceError("invalid_input", `${path} is a binary or UTF-16 file. Only UTF-8 text can be anchored.`);
    }
    this.path = path;
    this.bytes = bytes;
    this.text = textIn(bytes);
  }

  /** The start of the id that git gives this text, so that any commit which holds it can supply it. */
  get digest(): string {
    const header = `blob ${Buffer.byteLength(this.text)}\0`;
    this.#digest ??= createHash("sha1").update(header).update(this.text).digest("hex").slice(0, 16);
    return this.#digest;
  }

  get lineCount(): number {
    return this.#starts.length;
  }

  /** Lines count from 1. */
  lineAt(offset: number): number {
    return countUpTo(this.#starts, offset);
  }

  linesOf({ start, end }: Range): { startLine: number; endLine: number } {
    return { startLine: this.lineAt(start), endLine: this.lineAt(Math.max(start, end - 1)) };
  }

  /** Both lines are included, and the last newline is not. */
  rangeOfLines(first: number, last: number): Range {
    const next = this.#starts[last] ?? this.text.length;
    return { start: this.#starts[first - 1] ?? 0, end: this.text[next - 1] === "\n" ? next - 1 : next };
  }

  /** Where an offset into `text` is in the file on disk. */
  byteAt(offset: number): number {
    let [low, high] = [offset + (this.bytes.toString("utf8", 0, 3) === "\uFEFF" ? 3 : 0), this.bytes.length];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (textIn(this.bytes.subarray(0, middle)).length <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  get #starts(): number[] {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n(?!$)/g), ({ index }) => index + 1)];
    return this.#lineStarts;
  }
}

/** Source is never written back, so a stray Latin-1 byte in a file's header need not put the rest out of reach. */
export function textIn(bytes: Uint8Array): string {
  return decodeText(bytes, "Source", { lossy: true }).replace(/\r\n?/g, "\n");
}

export function textOf({ source, start, end }: CodePlace): string {
  return source.text.slice(start, end);
}

export function lineCountOf(place: CodePlace): number {
  const { startLine, endLine } = place.source.linesOf(place);
  return endLine - startLine + 1;
}

export function wholeOf(source: CodeFile): CodePlace {
  return { source, start: 0, end: source.text.length };
}

export function holds(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function overlaps(a: CodePlace, b: CodePlace): boolean {
  return a.source === b.source && a.start < b.end && b.start < a.end;
}

/** How many of these ascending numbers are at most `value`. */
export function countUpTo(ascending: number[], value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] ?? 0) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For a search, which passes over what is not text. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof CoppiceError) return undefined;
    throw error;
  }
}
