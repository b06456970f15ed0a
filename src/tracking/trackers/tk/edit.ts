import { foldWord } from "../../../model/vocabulary.ts";
import { findFrontMatter } from "../../../platform/store/front-matter.ts";

/** An indented line with no key of its own continues the one above. */
const ENTRY_START = /(?<=\n)(?![ \t]+[^\s#:][^:\n]*\n)/;

/** Sets one field of a ticket's front matter, or with no value removes it. Every other byte stays. */
export function withField(text: string, key: string, value: string | undefined): string {
  const { start = 0, end = 0 } = findFrontMatter(text, key) ?? {};
  const entries = text.slice(start, end).split(ENTRY_START);
  const isField = (entry: string) => foldWord(/^([^:#\n]*):/.exec(entry)?.[1] ?? "") === foldWord(key);
  const written = value === undefined ? "" : `${key}: ${value}${lineEndOf(text)}`;
  const edited = entries.some(isField)
    ? entries.map((entry) => (isField(entry) ? written : entry))
    : [...entries, written];
  return text.slice(0, start) + edited.join("") + text.slice(end);
}

/** Appends a note as `tk add-note` does. */
export function withNote(text: string, at: string, note: string): string {
  const heading = /^## +Notes[ \t]*$/im.test(text) ? "" : "\n## Notes\n";
  const added = `${text.endsWith("\n") ? "" : "\n"}${heading}\n**${at}**\n\n${note}\n`;
  return text + added.replaceAll("\n", lineEndOf(text));
}

function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}
