import { keepHead, keepTail, printable } from "../../model/text.ts";
import { mergeEntries, readTranscript, type TranscriptEntry } from "./transcript.ts";

const MOST_FOLLOWED = 8;
const ENTRY_CHARACTERS = 40_000;

export interface TranscriptTail {
  entries: TranscriptEntry[];
  /** How many entries come before these. */
  earlier: number;
}

/** Follows a few transcripts for display. Each look reads only what has been added since the last. */
export class TranscriptTails {
  readonly #read = new Map<string, { entries: TranscriptEntry[]; offset: number }>();

  /** The last entries, merged, with long texts cut and terminal codes taken out. */
  of(path: string, limit: number): TranscriptTail {
    const before = this.#read.get(path);
    const { entries: added, offset } = readTranscript(path, before?.offset);
    const entries = mergeEntries([...(before?.entries ?? []), ...added]);
    this.#read.delete(path);
    this.#read.set(path, { entries, offset });
    for (const oldest of [...this.#read.keys()].slice(0, -MOST_FOLLOWED)) this.#read.delete(oldest);
    return { entries: entries.slice(-limit).map(forDisplay), earlier: Math.max(0, entries.length - limit) };
  }
}

function forDisplay(entry: TranscriptEntry): TranscriptEntry {
  const tail = (text: string) => printable(keepTail(text, ENTRY_CHARACTERS));
  if (entry.type === "prompt") return { ...entry, text: keepHead(entry.text, ENTRY_CHARACTERS) };
  if (entry.type === "tool") return { ...entry, output: entry.output && tail(entry.output) };
  return "text" in entry ? { ...entry, text: tail(entry.text) } : entry;
}
