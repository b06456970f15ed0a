import type { Anchor } from "../../../model/anchor.ts";
import { hashOf, readFingerprint, resemblance, signatureOf } from "../fingerprint.ts";
import { leaders, ranked } from "../similarity.ts";
import { type CodeFile, type CodePlace, textOf, wholeOf } from "../source.ts";
import { type CodeSymbol, outlineOf, symbolAround } from "../syntax/outline.ts";
import type { VersionDiff } from "./change.ts";
import type { FollowedCode } from "./step.ts";

const MOST_FILES_PARSED = 50;
const MOST_CHARACTERS_COMPARED = 20_000_000;
/** A sketch is rough, so near scores are a tie, and anything but a known name must be very alike. */
const [TIE, ALIKE, VERY_ALIKE] = [0.08, 0.55, 0.8];

/** Finds code by what the anchor itself says, when neither a copy nor a commit has the file as it was. */
export async function findByFingerprint(anchor: Anchor, change: VersionDiff): Promise<FollowedCode> {
  const [home] = await change.after.read([anchor.path]);
  const others = async () => (await change.filesBeside(anchor.path)).flatMap(({ after }) => after ?? []);
  const fingerprint = readFingerprint(anchor);
  if (!anchor.span) return { places: home ? [wholeOf(home)] : best(anchor, (await others()).map(wholeOf), VERY_ALIKE) };
  if (anchor.symbol && (!fingerprint || fingerprint.signature)) return findSymbol(anchor, home, others);

  const near = home ? best(anchor, runsOfLines(anchor, home), VERY_ALIKE) : [];
  const places = near.length > 0 ? near : (await others()).flatMap((source) => exactLines(anchor, source));
  for (const place of places) place.symbol = (await symbolAround(place))?.symbol;
  return { places };
}

async function findSymbol(
  anchor: Anchor,
  home: CodeFile | undefined,
  others: () => Promise<CodeFile[]>,
): Promise<FollowedCode> {
  const outline = home && (await outlineOf(home));
  const namesakes = outline?.symbols.filter(({ symbol }) => symbol === anchor.symbol) ?? [];
  const signature = readFingerprint(anchor)?.signature;
  const same = namesakes.filter(({ parameters }) => !signature || signatureOf(parameters) === signature);
  if (same.length > 0) return { places: best(anchor, same, 0) };

  const name = anchor.symbol?.split(".").at(-1) ?? "";
  const elsewhere: CodeSymbol[] = [];
  for (const source of (await others()).filter(({ text }) => text.includes(name)).slice(0, MOST_FILES_PARSED)) {
    elsewhere.push(...(await outlineOf(source)).symbols.filter((symbol) => symbol.name === name));
  }
  const movedWhole = elsewhere.filter(({ symbol }) => symbol === anchor.symbol);
  const places = [
    best(anchor, namesakes, VERY_ALIKE),
    best(anchor, [...(outline?.symbols ?? []), ...elsewhere], VERY_ALIKE),
    best(anchor, movedWhole, ALIKE),
  ].find((found) => found.length > 0);
  if (places) return { places };
  // A namesake may be the code with new parameters, or an overload that was always there.
  return { places: namesakes.length === 0 && home && outline?.faults ? [wholeOf(home)] : namesakes, unsure: true };
}

function best(anchor: Anchor, places: CodePlace[], least: number): CodePlace[] {
  const exact = places.filter((place) => hashOf(textOf(place)) === anchor.hash);
  if (exact.length > 0) return exact;
  const sketch = readFingerprint(anchor)?.sketch;
  const ranking = ranked(places, (place) => (sketch ? resemblance(sketch, textOf(place)) : 0));
  const found = leaders(ranking, least, TIE);
  const overlap = (a: CodePlace, b: CodePlace) => a.source === b.source && a.start < b.end && b.start < a.end;
  return found.filter((place, index) => !found.slice(0, index).some((better) => overlap(place, better)));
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
