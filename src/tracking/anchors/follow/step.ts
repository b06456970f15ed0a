import { type CodeFile, type CodePlace, textOf, wholeOf } from "../source.ts";
import { type CodeSymbol, canParse, outlineOf, symbolAround } from "../syntax/outline.ts";
import type { AnchorTarget } from "../target.ts";
import type { VersionDiff } from "./change.ts";
import { successorsOf } from "./files.ts";
import { followAway, followWithin, wholeFile } from "./lines.ts";
import { followSymbol } from "./symbol.ts";

/** What some code became: nothing, one place, or candidates. */
export interface FollowedCode {
  places: CodePlace[];
  /** Even a single place is only a candidate. */
  unsure?: boolean;
}

/** Follows code across one change. */
export async function follow(target: AnchorTarget, change: VersionDiff): Promise<FollowedCode> {
  const homes = await successorsOf(target.place.source, change);
  if (target.kind === "file") return { places: homes.map(wholeOf) };
  const home = homes.length === 1 ? homes[0] : undefined;
  if (target.kind === "symbol") return followDefinition(target.place, home, change);
  const places = await followLines(target.place, home, change);
  for (const place of places) place.symbol = (await symbolAround(place))?.symbol;
  return { places };
}

async function followDefinition(
  old: CodeSymbol,
  home: CodeFile | undefined,
  change: VersionDiff,
): Promise<FollowedCode> {
  const places = await followSymbol(old, home, change);
  const [only, another] = places;
  const sound = only && !another && only.symbol === old.symbol && (!only.broken || old.broken);
  if (sound || !home || !(await isMidEdit(old.source, home))) return { places };

  // The parser may have lost the symbol or run it into the next, so go by the text.
  const lines = followWithin(old, wholeFile(old.source), wholeFile(home)).map((place) => asSymbol(place, old));
  if (lines.length > 0) return { places: lines };
  return places.length > 0 ? { places } : { places: [wholeOf(home)], unsure: true };
}

async function isMidEdit(before: CodeFile, after: CodeFile): Promise<boolean> {
  return !canParse(after) || (await outlineOf(after)).faults > (await outlineOf(before)).faults;
}

function asSymbol(lines: CodePlace, old: CodeSymbol): CodePlace {
  const text = textOf(lines);
  const same = text.indexOf(textOf(old));
  const start = lines.start + (same < 0 ? text.length - text.trimStart().length : same);
  return { ...lines, start, end: same < 0 ? lines.end : start + textOf(old).length, symbol: old.symbol };
}

async function followLines(old: CodePlace, home: CodeFile | undefined, change: VersionDiff): Promise<CodePlace[]> {
  const holder = await symbolAround(old);
  const heirs = holder ? await followDefinition(holder, home, change) : undefined;
  const near =
    holder && heirs && !heirs.unsure
      ? heirs.places.flatMap((heir) => followWithin(old, holder, heir))
      : home && followWithin(old, wholeFile(old.source), wholeFile(home));
  return near && near.length > 0 ? near : followAway(old, home, change);
}
