import { KNOWN_TOKEN } from "../../model/secret-variables.ts";
import { withoutPasswords } from "../../model/text.ts";

const MOST_CHARACTERS = 160;
const TOKEN = new RegExp(KNOWN_TOKEN, "g");
const LONG_WORD = /[\w+=-]{16,}/g;

/**
 * A symbol's name as a task file may hold it. A route, a title or a key is free text, which may be long or have a
 * token in it, and may come from a file that git ignores.
 */
export function storedName(symbol: string): string {
  const safe = withoutPasswords(symbol)
    .replace(TOKEN, "…")
    .replace(LONG_WORD, (word) => (looksRandom(word) ? "…" : word));
  return safe.length > MOST_CHARACTERS ? `…${[...safe].slice(-MOST_CHARACTERS).join("")}` : safe;
}

/** Names have a number or two in them. Keys have digits all through. */
function looksRandom(word: string): boolean {
  return (word.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 4;
}
