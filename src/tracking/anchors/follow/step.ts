import { type Bag, bagOf, similarity, wordsOf } from "../similarity.ts";
import { type CodeFile, type CodePlace, holds, lineCountOf, textOf, wholeOf } from "../source.ts";
import { blockOpenedBy, bracketsLeftOpen } from "../syntax/blocks.ts";
import { type CodeSymbol, symbolAround, withSymbol } from "../syntax/outline.ts";
import type { AnchorTarget } from "../target.ts";
import type { VersionDiff } from "./change.ts";
import { successorsOf } from "./files.ts";
import { copiesIn, linesOf, wholeFile } from "./line-list.ts";
import { followWithin } from "./lines.ts";
import { followAway } from "./lines-away.ts";
import { followSymbol } from "./symbol.ts";
import { followUnparsed } from "./unparsed.ts";

/** What some code became: nothing, one place, or candidates. */
export interface FollowedCode {
  places: CodePlace[];
  /** Even a single place is only a candidate, and having none does not show that the code has gone. */
  unsure?: boolean;
}

const MOSTLY_SAME = 0.7;

/** Follows code across one change. */
export async function follow(target: AnchorTarget, change: VersionDiff): Promise<FollowedCode> {
  const homes = await successorsOf(target.place.source, change);
  if (target.kind === "file") return { places: homes.map(wholeOf) };
  const home = homes.length === 1 ? homes[0] : undefined;
  if (target.kind === "symbol") {
    const { place } = target;
    const found = await followDefinition(place, home, change);
    return place.kind === "section" ? firstFound(found, () => followText(place, home, change)) : found;
  }
  const found = await (target.kind === "block" ? followBlock : followLines)(target.place, home, change);
  return { ...found, places: await Promise.all(found.places.map(withSymbol)) };
}

async function followDefinition(
  old: CodeSymbol,
  home: CodeFile | undefined,
  change: VersionDiff,
): Promise<FollowedCode> {
  const found = await followSymbol(old, home, change);
  const [only, another] = found.places;
  const namesake = only?.symbol === old.symbol && !another ? only : undefined;
  const isWhole =
    namesake && (!namesake.broken || bracketsLeftOpen(textOf(namesake)) === bracketsLeftOpen(textOf(old)));
  return isWhole || !home ? found : followUnparsed(old, home, found);
}

/** A section that gets a page of its own, or is merged with the one above, loses its heading and keeps its text. */
async function followText(old: CodeSymbol, home: CodeFile | undefined, change: VersionDiff): Promise<FollowedCode> {
  const { bodyAt = old.end } = old;
  const start = bodyAt + old.source.text.slice(bodyAt, old.end).search(/\S|$/);
  const text = { source: old.source, start, end: old.end };
  const kept = home && start < old.end ? followWithin(text, wholeFile(old.source), wholeFile(home)).places : [];
  const same = kept.filter((place) => similarity(wordsIn(place), wordsIn(text)) >= MOSTLY_SAME);
  const { places } = same.length > 0 ? { places: same } : await followAway(text, home, change);
  return { places, unsure: places.length > 0 };
}

function wordsIn(place: CodePlace): Bag {
  return bagOf(wordsOf(textOf(place)));
}

async function followLines(old: CodePlace, home: CodeFile | undefined, change: VersionDiff): Promise<FollowedCode> {
  const inFile = () => (home ? followWithin(old, wholeFile(old.source), wholeFile(home)) : { places: [] });
  const holder = await symbolAround(old);
  if (!holder) return firstFound(inFile(), () => followAway(old, home, change));

  const heirs = await followDefinition(holder, home, change);
  const isAllOfIt = lineCountOf(holder) === lineCountOf(old);
  const within = heirs.places.map(
    (heir): FollowedCode => (isAllOfIt ? { places: [wholeLines(heir)] } : followWithin(old, holder, heir)),
  );
  const near = {
    places: within.flatMap(({ places }) => places),
    unsure: heirs.unsure || within.some(({ unsure }) => unsure),
  };
  if (holder.kind === "section" && !isAllOfIt) {
    // A new heading cuts a section short, and leaves its lines where they were.
    const { places, unsure } = inFile();
    const isWider = near.places.every((part) =>
      places.some((place) => place.source === part.source && holds(place, part)),
    );
    if (places.length > 0 && isWider) return { places, unsure: unsure || heirs.places.length === 0 };
  }
  return firstFound(near, async () => {
    // A setting that has gone is not the same one in another block, which is all that a search could find.
    if (holder.kind === "key" && heirs.places.length === 0) return heirs;
    const away = await followAway(old, home, change);
    const isSetting = holder.kind !== "section" && !linesOf(old).isProgram;
    return { ...away, unsure: away.unsure || (isSetting && away.places.length > 0) };
  });
}

async function firstFound(found: FollowedCode, otherwise: () => Promise<FollowedCode>): Promise<FollowedCode> {
  return found.places.length > 0 ? found : otherwise();
}

/** A block is followed by its lines or, if those were rewritten, by its first. It ends wherever it now closes. */
async function followBlock(old: CodePlace, home: CodeFile | undefined, change: VersionDiff): Promise<FollowedCode> {
  const { first, lines } = linesOf(old);
  const head = { ...old, ...old.source.rangeOfLines(first, first) };
  const opened = (place: CodePlace) => blockOpenedBy(place.source, linesOf(place).first);
  const isUnique = ({ source }: CodePlace) =>
    copiesIn(linesOf(wholeFile(source)).lines, lines.slice(0, 1)).length === 1;
  if (isUnique(head)) {
    const { places, unsure } = await followLines(head, home, change);
    const kept = places.filter((place) => isUnique(place) && linesOf(place).lines[0]?.key === lines[0]?.key);
    if (kept.length === 1 && !unsure) return { places: kept.map((place) => opened(place) ?? place) };
  }
  const found = await followLines(old, home, change);
  // Another head over other lines may be a new block with the old one's boilerplate.
  const isStrange = (place: CodePlace) => {
    const now = linesOf(place).lines;
    const stayed = lines.filter(({ key, isWordy }) => isWordy && now.some((line) => line.key === key));
    return (
      now[0]?.key !== lines[0]?.key && stayed.length < (2 / 3) * (lines.filter(({ isWordy }) => isWordy).length - 1)
    );
  };
  const places = found.places.map((place) => opened(place) ?? place);
  return { places, unsure: found.unsure || places.some(isStrange) };
}

function wholeLines(place: CodePlace): CodePlace {
  const { startLine, endLine } = place.source.linesOf(place);
  return { source: place.source, ...place.source.rangeOfLines(startLine, endLine) };
}
