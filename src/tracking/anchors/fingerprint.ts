import { createHash } from "node:crypto";
import type { Anchor } from "../../model/anchor.ts";
import { type Mark, readSample, type Sample, sampleText } from "./sample.ts";
import { type CodeFile, type CodePlace, textIn, textOf, wholeOf } from "./source.ts";

/** A `block` is whatever its first line opens, where `lines` keep their own two ends. */
export type TargetKind = "folder" | "file" | "symbol" | "block" | "lines";

/** What finds an anchor's code in a clone that lacks the original. It holds short digests, and no text. */
export interface Fingerprint {
  kind: TargetKind;
  /** The digest of the whole file. */
  file: string;
  clues?: Clues;
  /** What release 0.1 stored instead of clues. */
  sketch?: { minima: string; signature?: string };
}

export interface Clues {
  file: Sample;
  /** Of the symbol that is anchored, or that holds the anchored lines. */
  symbol?: SymbolClues;
  lines?: LineClues;
}

export interface SymbolClues {
  sample: Sample;
  lineCount: number;
  /** For its sort, own and qualified names and parameters, the symbols on either side, and the text that leads up to it. */
  marks: Record<(typeof SYMBOL_MARKS)[number], Mark>;
  decoys: Decoy[];
}

export interface LineClues {
  sample: Sample;
  lineCount: number;
  /** For its first and last lines, the nearest with a word on either side, and the one that it is indented under. */
  marks: Record<(typeof LINE_MARKS)[number], Mark>;
  /** How like the lines the likest others in their symbol or file were, from 0 to 1. */
  rivalry: number;
}

/** A symbol that could be taken for the anchored one, but stood beside it. */
export interface Decoy {
  mark: Mark;
  /** From 0 to 1. */
  resemblance: number;
  /** It had the same file and qualified name. */
  isOverload: boolean;
}

const SYMBOL_MARKS = ["sort", "name", "symbol", "parameters", "before", "after", "lead"] as const;
const LINE_MARKS = ["first", "last", "before", "after", "head"] as const;
const KINDS: Record<string, TargetKind> = { d: "folder", f: "file", s: "symbol", b: "block", l: "lines" };
const WITH_SKETCH = /^([\da-f]{16})\.([\w-]{32})(?:\.([\w-]+))?$/;
const WITH_CLUES =
  /^([\da-f]{16})\.([dfsbl])\.(\w+)(?:\.S(\w+)\.(\d+)\.(\w{14})(\w*))?(?:\.L(\w+)\.(\d+)\.(\w{10})(\w))?$/;

/** Stands where a mark could not be recorded. No text has it. */
export const UNRECORDED = "__";

export function hashOf(text: string): string {
  return `sha256:${createHash("sha256").update(text).digest("hex")}`;
}

export function fingerprintText(kind: TargetKind, file: string, { file: whole, symbol, lines }: Clues): string {
  const decoys = symbol?.decoys.map(decoyText).join("");
  return [
    file,
    Object.keys(KINDS).find((letter) => KINDS[letter] === kind),
    sampleText(whole),
    symbol &&
      `S${sampleText(symbol.sample)}.${symbol.lineCount}.${SYMBOL_MARKS.map((key) => symbol.marks[key]).join("")}${decoys}`,
    lines &&
      `L${sampleText(lines.sample)}.${lines.lineCount}.${LINE_MARKS.map((key) => lines.marks[key]).join("")}${shareText(lines.rivalry)}`,
  ]
    .filter(Boolean)
    .join(".");
}

/** The digest of the file as it was anchored. Cheaper than reading all of the fingerprint. */
export function fileDigestOf({ fingerprint = "" }: Anchor): string | undefined {
  return /^[\da-f]{16}(?=\.)/.exec(fingerprint)?.[0];
}

export function readFingerprint({ fingerprint = "", span }: Anchor): Fingerprint | undefined {
  const [, digest, minima = "", signature] = WITH_SKETCH.exec(fingerprint) ?? [];
  if (digest)
    return { kind: signature ? "symbol" : span ? "lines" : "file", file: digest, sketch: { minima, signature } };

  const [, file, letter = "", whole = "", ...parts] = WITH_CLUES.exec(fingerprint) ?? [];
  const kind = KINDS[letter];
  if (!file || !kind) return undefined;
  const [symbol, symbolLines, symbolMarks = "", decoys = "", lines, lineCount, lineMarks = "", rivalry = ""] = parts;
  const clues: Clues = { file: readSample(whole) };
  if (symbol) {
    clues.symbol = {
      sample: readSample(symbol),
      lineCount: Number(symbolLines),
      marks: readMarks(SYMBOL_MARKS, symbolMarks),
      decoys: (decoys.match(/.../g) ?? []).map(readDecoy),
    };
  }
  if (lines) {
    const marks = readMarks(LINE_MARKS, lineMarks);
    clues.lines = { sample: readSample(lines), lineCount: Number(lineCount), marks, rivalry: readShare(rivalry) };
  }
  return { kind, file, clues };
}

function readMarks<Key extends string>(keys: readonly Key[], text: string): Record<Key, Mark> {
  return Object.fromEntries(keys.map((key, index) => [key, text.slice(2 * index, 2 * index + 2)])) as Record<Key, Mark>;
}

function decoyText({ mark, resemblance, isOverload }: Decoy): string {
  return mark + (isOverload ? shareText(resemblance).toUpperCase() : shareText(resemblance));
}

function readDecoy(text: string): Decoy {
  return { mark: text.slice(0, 2), resemblance: readShare(text.slice(2)), isOverload: /[A-Z]$/.test(text) };
}

/** A letter from a to z. */
function shareText(share: number): string {
  return (10 + Math.round(share * 25)).toString(36);
}

function readShare(letter: string): number {
  return (Number.parseInt(letter, 36) - 10) / 25;
}

/** The anchored text, if `source` has it at the anchor's span under any line endings. */
export function placeAtSpan({ span, hash, symbol }: Anchor, source: CodeFile): CodePlace | undefined {
  if (!span) return hashOf(source.text) === hash ? wholeOf(source) : undefined;
  for (const bytes of spellingsOf(source)) {
    const [start = 0, end = 0] = span.map((offset) => textIn(bytes.subarray(0, offset)).length);
    const place = { source, start, end, symbol };
    if (hashOf(textOf(place)) === hash) return place;
  }
  return undefined;
}

function* spellingsOf({ bytes, text }: CodeFile): Generator<Buffer> {
  yield bytes;
  for (const mark of ["", "\uFEFF"]) {
    for (const ending of ["\n", "\r\n"]) yield Buffer.from(mark + text.replaceAll("\n", ending));
  }
}
