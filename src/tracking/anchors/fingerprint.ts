import { createHash } from "node:crypto";
import type { Anchor } from "../../model/anchor.ts";
import { featuresOf, tokensOf } from "./similarity.ts";
import { type CodeFile, type CodePlace, textIn, textOf, wholeOf } from "./source.ts";

/** Written as its parts with dots between. */
export interface Fingerprint {
  /** The digest of the whole file. */
  file: string;
  sketch: string;
  /** Stands for a symbol's parameters. An anchor on lines or on a file has none. */
  signature?: string;
}

const SKETCH_BYTES = 24;

export function hashOf(text: string): string {
  return `sha256:${createHash("sha256").update(text).digest("hex")}`;
}

export function fingerprintOf(place: CodePlace, parameters?: string): string {
  const signature = parameters === undefined ? [] : [signatureOf(parameters)];
  return [place.source.digest, sketchOf(textOf(place)), ...signature].join(".");
}

export function readFingerprint({ fingerprint = "" }: Anchor): Fingerprint | undefined {
  const [, file, sketch, signature] = /^([\da-f]{16})\.([\w-]+)(?:\.([\w-]+))?$/.exec(fingerprint) ?? [];
  return file && sketch ? { file, sketch, signature } : undefined;
}

export function signatureOf(parameters: string): string {
  return createHash("sha256").update(tokensOf(parameters).join(" ")).digest("base64url").slice(0, 4);
}

/** MinHash, keeping one byte of each minimum. */
function sketchOf(text: string): string {
  const minima = new Uint32Array(SKETCH_BYTES).fill(0xffffffff);
  for (const feature of new Set(featuresOf(text))) {
    let hash = 0x811c9dc5;
    for (let at = 0; at < feature.length; at++) hash = Math.imul(hash ^ feature.charCodeAt(at), 0x01000193);
    for (let slot = 0; slot < SKETCH_BYTES; slot++) {
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + slot;
      minima[slot] = Math.min(minima[slot] ?? 0, hash >>> 0);
    }
  }
  return Buffer.from(Uint8Array.from(minima, (minimum) => minimum >>> 3)).toString("base64url");
}

/** Estimates the `similarity` of a text to the one that was sketched. */
export function resemblance(sketch: string, text: string): number {
  const other = Buffer.from(sketchOf(text), "base64url");
  const jaccard = Buffer.from(sketch, "base64url").filter((byte, slot) => byte === other[slot]).length / SKETCH_BYTES;
  return (2 * jaccard) / (1 + jaccard);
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
