import { oneLine } from "../../../model/text.ts";

const MOST_SENTENCES = 20;

/** A path, title or command from the work, made safe and short enough for a sentence. */
export function brief(text: string, limit = 120): string {
  const line = oneLine(text);
  return line.length <= limit ? line : `${line.slice(0, limit / 2)}…${line.slice(-limit / 2)}`;
}

/** The first sentences, and one that counts the rest. */
export function firstFew(sentences: string[]): string[] {
  const distinct = [...new Set(sentences)];
  const rest = distinct.length - MOST_SENTENCES;
  return rest > 1 ? [...distinct.slice(0, MOST_SENTENCES), `There are ${rest} more like these.`] : distinct;
}
