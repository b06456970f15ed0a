import { wordsOf } from "../similarity.ts";
import { type CodeFile, type CodePlace, holds, overlaps, textOf } from "../source.ts";
import { isLabel } from "../syntax/languages.ts";
import { type CodeSymbol, outlineOf, unreadIn } from "../syntax/outline.ts";
import { wholeFile } from "./line-list.ts";
import { followWithin } from "./lines.ts";
import type { FollowedCode } from "./step.ts";

/**
 * Goes by the text where the parser may have lost a symbol, or run it into the next. `parsed` is what the parser's
 * symbols gave. Text is taken for the symbol only if it still opens with its name.
 */
export async function followUnparsed(old: CodeSymbol, home: CodeFile, parsed: FollowedCode): Promise<FollowedCode> {
  const unread = await unreadIn(home);
  if (unread.length === 0) return parsed;
  const { symbols } = await outlineOf(home);
  const { places } = followWithin(old, wholeFile(old.source), wholeFile(home));
  const isMisread = (place: CodePlace) =>
    parsed.places.some(({ symbol }) => symbol === old.symbol) ||
    unread.some((fault) => overlaps(fault, place)) ||
    !symbols.some(({ nameAt }) => holds(place, { start: nameAt, end: nameAt }));
  const named = places.filter((place) => isMisread(place) && opensWithName(place, old));
  if (named.length > 0) return { places: named.map((place) => asSymbol(place, old)) };
  if (parsed.places.length > 0) return parsed;

  const unclaimed = places.filter((place) => !symbols.some((each) => each.kind === old.kind && overlaps(each, place)));
  const suspects = unclaimed.length > 0 ? unclaimed : unread.filter((fault) => textOf(fault).includes(old.name));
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
