import type { CodeLocation, FoundAnchor } from "../../model/anchor.ts";
import { keepHead } from "../../model/text.ts";
import type { CodePlace } from "./source.ts";

export const MOST_CODE_CHARACTERS = 200_000;

export function locationOf(place: CodePlace): CodeLocation {
  return { path: place.source.path, ...place.source.linesOf(place), symbol: place.symbol ?? null };
}

export function foundAt(place: CodePlace, state: FoundAnchor["state"], moved: boolean): FoundAnchor {
  return { state, ...locationOf(place), moved, code: keepHead(codeOf(place), MOST_CODE_CHARACTERS) };
}

/** With the indentation of its first line, so that it lines up. */
export function codeOf({ source, start, end }: CodePlace): string {
  const line = source.lineAt(start);
  const lead = source.text.slice(source.rangeOfLines(line, line).start, start);
  return (lead.trim() === "" ? lead : "") + source.text.slice(start, end);
}
