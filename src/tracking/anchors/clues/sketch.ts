import { createHash } from "node:crypto";
import type { Anchor } from "../../../model/anchor.ts";
import { type Fingerprint, hashOf, readFingerprint } from "../fingerprint.ts";
import type { FollowedCode } from "../follow/step.ts";
import { featuresOf, leaders, ranked, tokensOf } from "../similarity.ts";
import { type CodeFile, type CodePlace, overlaps, textOf, wholeOf } from "../source.ts";
import { type CodeSymbol, outlineOf, withSymbol } from "../syntax/outline.ts";
import type { Search } from "./find.ts";

const SKETCH_BYTES = 24;
const MOST_FILES_PARSED = 50;
const MOST_CHARACTERS_COMPARED = 20_000_000;
/** A sketch is rough, so near scores are a tie, and anything but a known name must be very alike. */
const [TIE, ALIKE, VERY_ALIKE] = [0.08, 0.55, 0.8];

/**
 * Finds the code of an anchor that has no clues, as those of release 0.1 have not. Nothing says what else was there
 * when it was made, so it is never called gone, and a look-alike is seldom more than a candidate.
 */
export async function findBySketch(search: Search, fingerprint: Fingerprint | undefined): Promise<FollowedCode> {
  const { anchor, home, others } = search;
  if (!anchor.span) return sureIfExact(anchor, best(anchor, (await others()).map(wholeOf), VERY_ALIKE));
  if (anchor.symbol && fingerprint?.kind !== "lines") return findSymbol(search, fingerprint?.sketch?.signature);

  const near = home ? best(anchor, runsOfLines(anchor, home), ALIKE) : [];
  const runs = near.length > 0 ? near : (await others()).flatMap((source) => exactLines(anchor, source));
  const places = await Promise.all(runs.map(withSymbol));
  const inPlace = places.filter(
    ({ source, symbol }) => source === home && (!anchor.symbol || symbol === anchor.symbol),
  );
  const alike = best(anchor, inPlace, VERY_ALIKE);
  return alike.length > 0 ? { places: alike } : home ? { places, unsure: true } : sureIfExact(anchor, places);
}

async function findSymbol({ anchor, home, others }: Search, signature: string | undefined): Promise<FollowedCode> {
  const symbols = home ? (await outlineOf(home)).symbols : [];
  const namesakes = symbols.filter(({ symbol }) => symbol === anchor.symbol);
  const same = namesakes.filter(({ parameters }) => !signature || signatureOf(parameters) === signature);
  if (same.length > 0) return { places: best(anchor, same, 0) };

  const name = anchor.symbol?.split(".").at(-1) ?? "";
  const elsewhere: CodeSymbol[] = [];
  for (const source of (await others()).filter(({ text }) => text.includes(name)).slice(0, MOST_FILES_PARSED)) {
    elsewhere.push(...(await outlineOf(source)).symbols.filter((symbol) => symbol.name === name));
  }
  const movedWhole = elsewhere.filter(({ symbol }) => symbol === anchor.symbol);
  const places = [namesakes, movedWhole]
    .map((some) => best(anchor, some, VERY_ALIKE))
    .find((found) => found.length > 0);
  return places ? { places } : { places: best(anchor, [...symbols, ...elsewhere], ALIKE), unsure: true };
}

function sureIfExact({ hash }: Anchor, places: CodePlace[]): FollowedCode {
  return { places, unsure: !places.some((place) => hashOf(textOf(place)) === hash) };
}

function signatureOf(parameters: string): string {
  return createHash("sha256").update(tokensOf(parameters).join(" ")).digest("base64url").slice(0, 4);
}

/** Estimates the `similarity` of a text to the one that was sketched, by MinHash with one byte of each minimum. */
function resemblance(sketch: string, text: string): number {
  const minima = new Uint32Array(SKETCH_BYTES).fill(0xffffffff);
  for (const feature of new Set(featuresOf(text))) {
    let hash = 0x811c9dc5;
    for (let at = 0; at < feature.length; at++) hash = Math.imul(hash ^ feature.charCodeAt(at), 0x01000193);
    for (let slot = 0; slot < SKETCH_BYTES; slot++) {
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + slot;
      minima[slot] = Math.min(minima[slot] ?? 0, hash >>> 0);
    }
  }
  const own = Uint8Array.from(minima, (minimum) => minimum >>> 3);
  const jaccard = Buffer.from(sketch, "base64url").filter((byte, slot) => byte === own[slot]).length / SKETCH_BYTES;
  return (2 * jaccard) / (1 + jaccard);
}

function best(anchor: Anchor, places: CodePlace[], least: number): CodePlace[] {
  const exact = places.filter((place) => hashOf(textOf(place)) === anchor.hash);
  if (exact.length > 0) return exact;
  const sketch = readFingerprint(anchor)?.sketch?.minima;
  const ranking = ranked(places, (place) => (sketch ? resemblance(sketch, textOf(place)) : 0));
  const found = leaders(ranking, least, TIE);
  return found.filter((place, index) => !found.slice(0, index).some((better) => overlaps(place, better)));
}

function exactLines(anchor: Anchor, source: CodeFile): CodePlace[] {
  const [start = 0, end = 0] = anchor.span ?? [];
  const runs = runsOfLines(anchor, source).filter((run) => Buffer.byteLength(textOf(run)) === end - start);
  return runs.filter((run) => hashOf(textOf(run)) === anchor.hash);
}

/** From each line, the run of lines that comes nearest to the anchor's size. */
function runsOfLines({ span: [start, end] = [0, 0] }: Anchor, source: CodeFile): CodePlace[] {
  if (source.lineCount * (end - start) > MOST_CHARACTERS_COMPARED) return [];
  const sizes = source.text.split("\n").map((line) => Buffer.byteLength(line) + 1);
  return Array.from({ length: source.lineCount }, (_, index) => {
    let [last, size] = [index + 1, (sizes[index] ?? 0) - 1];
    while (last < source.lineCount && size + (sizes[last] ?? 0) / 2 < end - start) size += sizes[last++] ?? 0;
    return { source, ...source.rangeOfLines(index + 1, last) };
  });
}
