import { wordsOf } from "../similarity.ts";
import { type CodeFile, type CodePlace, holds, textOf, wholeOf } from "../source.ts";
import { blockOpenedBy, bracketsLeftOpen } from "../syntax/blocks.ts";
import { isLabel } from "../syntax/languages.ts";
import { type CodeSymbol, canParse, outlineOf, symbolAround, withSymbol } from "../syntax/outline.ts";
import type { AnchorTarget } from "../target.ts";
import type { VersionDiff } from "./change.ts";
import { successorsOf } from "./files.ts";
import { copiesIn, linesOf, wholeFile } from "./line-list.ts";
import { followWithin } from "./lines.ts";
import { followAway } from "./lines-away.ts";
import { followSymbol } from "./symbol.ts";

/** What some code became: nothing, one place, or candidates. */
export interface FollowedCode {
  places: CodePlace[];
  /** Even a single place is only a candidate, and having none does not show that the code has gone. */
  unsure?: boolean;
}

/** Follows code across one change. */
export async function follow(target: AnchorTarget, change: VersionDiff): Promise<FollowedCode> {
  const homes = await successorsOf(target.place.source, change);
  if (target.kind === "file") return { places: homes.map(wholeOf) };
  const home = homes.length === 1 ? homes[0] : undefined;
  if (target.kind === "symbol") return followDefinition(target.place, home, change);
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
  if (isWhole || !home) return found;
  const unread = canParse(home) ? (await outlineOf(home)).faults : [wholeOf(home)];
  if (unread.length === 0) return found;

  // The parser may have lost the symbol or run it into the next, so go by the text. That takes its name to be there.
  const { places } = followWithin(old, wholeFile(old.source), wholeFile(home));
  const symbols = (await outlineOf(home)).symbols;
  const isUnread = (place: CodePlace) =>
    unread.some((fault) => fault.start < place.end && place.start < fault.end) ||
    !symbols.some((symbol) => holds(place, { start: symbol.nameAt, end: symbol.nameAt }));
  const lines = places.filter((place) => (namesake || isUnread(place)) && opensWithName(place, old));
  if (lines.length > 0) return { places: lines.map((place) => asSymbol(place, old)) };
  if (found.places.length > 0) return found;
  const hidden = unread.filter((fault) => textOf({ source: home, ...fault }).includes(old.name));
  const unparsed = places.filter(
    (place) =>
      !symbols.some((symbol) => symbol.kind === old.kind && symbol.start < place.end && place.start < symbol.end),
  );
  const suspects = unparsed.length > 0 ? unparsed : hidden.map((fault) => ({ source: home, ...fault }));
  return { places: suspects, unsure: suspects.length > 0 };
}

function opensWithName(place: CodePlace, old: CodeSymbol): boolean {
  const linesToName = old.source.lineAt(old.nameAt) - old.source.lineAt(old.start) + 1;
  const head = textOf(place)
    .split("\n", linesToName + 1)
    .join("\n");
  return isLabel(old.kind) ? wordsOf(old.name).some((word) => head.includes(word)) : wordsOf(head).includes(old.name);
}

function asSymbol(lines: CodePlace, old: CodeSymbol): CodePlace {
  const text = textOf(lines);
  const same = text.indexOf(textOf(old));
  const start = lines.start + (same < 0 ? text.length - text.trimStart().length : same);
  return { ...lines, start, end: same < 0 ? lines.end : start + textOf(old).length, symbol: old.symbol };
}

async function followLines(old: CodePlace, home: CodeFile | undefined, change: VersionDiff): Promise<FollowedCode> {
  const holder = await symbolAround(old);
  const heirs = holder ? await followDefinition(holder, home, change) : undefined;
  const near: FollowedCode[] = [];
  if (holder && heirs) {
    const isAllOfIt = linesOf(holder).lines.length === linesOf(old).lines.length;
    for (const heir of heirs.places)
      near.push(isAllOfIt ? { places: [wholeLines(heir)] } : followWithin(old, holder, heir));
  } else if (home) near.push(followWithin(old, wholeFile(old.source), wholeFile(home)));
  const places = near.flatMap((each) => each.places);
  if (places.length > 0) return { places, unsure: heirs?.unsure || near.some(({ unsure }) => unsure) };
  // A key that has gone is not the same key under another heading, which is all that a search could find.
  return holder?.kind === "key" && heirs?.places.length === 0 ? heirs : followAway(old, home, change);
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
