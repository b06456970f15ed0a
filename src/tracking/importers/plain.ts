import { foldCase } from "../../model/text.ts";

/** No-break spaces, as in text from a web page, and the full-width forms that East Asian keyboards type. */
const LOOK_ALIKE = /[\u00a0\u2007\u202f\u3000\uff01-\uff5e]/g;

/** For what is matched, such as an id or a status. Titles and descriptions stay as typed. No character changes its place. */
export function plain(text: string): string {
  return text.replace(LOOK_ALIKE, (character) => character.normalize("NFKC"));
}

/** A word from a list, such as a status, which people may end with a full stop. */
export function plainWord(text: string): string {
  return plain(text)
    .normalize()
    .trim()
    .replace(/(?<=[^.。])[.。]$/, "");
}

/** The same for every way to type one name. */
export function nameKey(name: string): string {
  return foldCase(plainWord(name).replace(/\s+/g, " "));
}
