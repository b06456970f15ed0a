import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { hasCode } from "../../model/errors.ts";
import { keepHead, keepTail } from "../../model/text.ts";
import type { AgentEvent } from "./agent.ts";

/** `at` is in milliseconds since 1970. */
export type TranscriptEntry = AgentEvent & { at: number };

export interface Transcript {
  /** The event is in the file when this returns. After `close` it is dropped. */
  append(event: AgentEvent): void;
  close(): void;
}

const TRANSCRIPT_BYTES = 32 * 1024 * 1024;
const PAYLOAD_CHARACTERS = 128 * 1024;
const NEWLINE = 0x0a;

/**
 * Opens a JSON Lines file to add to. Output may fill only half of `maxBytes`, so that a flood of it
 * leaves room for the rest of the conversation.
 */
export function openTranscript(path: string, maxBytes = TRANSCRIPT_BYTES): Transcript {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "a+", 0o600);
  let { size } = fstatSync(file);
  let closed = false;
  const write = (text: string): void => {
    appendFileSync(file, text);
    size += Buffer.byteLength(text);
  };
  if (size > 0 && readBytes(file, size - 1, 1)[0] !== NEWLINE) write("\n");

  const stages = [
    { limit: maxBytes / 2, keep: clipped, notice: "[The transcript is large: further output is left out.]" },
    { limit: maxBytes, keep: withoutOutput, notice: "[The transcript is full: the rest is left out.]" },
  ].filter(({ limit }) => size < limit);

  function append(event: AgentEvent): void {
    const [stage] = stages;
    const kept = !closed && stage?.keep(event);
    if (!stage || !kept) return;
    const line = toLine(kept);
    const notice = toLine({ type: "output", text: `\n${stage.notice}\n` });
    const room = stage.limit - size - notice.length;
    if (Buffer.byteLength(line) <= room) write(line);
    else {
      if (room >= 0) write(notice);
      stages.shift();
      append(event);
    }
  }

  return {
    append,
    close() {
      if (!closed) closeSync(file);
      closed = true;
    },
  };
}

/**
 * The whole entries from a byte offset on, and the offset from which to follow a live transcript.
 * A line that a crash tore is skipped, and a missing file has no entries yet.
 */
export function readTranscript(path: string, offset = 0): { entries: TranscriptEntry[]; offset: number } {
  const bytes = readFrom(path, offset);
  const end = bytes.lastIndexOf(NEWLINE) + 1;
  // Not `decodeText`, which would refuse the whole file for a tear in the middle of a character.
  const text = new TextDecoder().decode(bytes.subarray(0, end));
  return { entries: text.split("\n").flatMap(parseLine), offset: offset + end };
}

/** For display: streamed pieces are joined, each tool call appears once, and each turn has its last usage. */
export function mergeEntries(entries: TranscriptEntry[]): TranscriptEntry[] {
  const merged: TranscriptEntry[] = [];
  const updatable = new Map<string, TranscriptEntry>();
  for (const entry of entries) {
    if (entry.type === "prompt") updatable.clear();
    const key = entry.type === "tool" ? `tool ${entry.id}` : entry.type;
    const earlier = updatable.get(key);
    const last = merged.at(-1);
    if (earlier) Object.assign(earlier, entry, { at: earlier.at });
    else if ("text" in entry && entry.type !== "prompt" && last?.type === entry.type) last.text += entry.text;
    else {
      const copy = { ...entry };
      merged.push(copy);
      if (entry.type === "tool" || entry.type === "usage") updatable.set(key, copy);
    }
  }
  return merged;
}

function clipped(event: AgentEvent): AgentEvent {
  if (event.type === "output") return { ...event, text: keepTail(event.text, PAYLOAD_CHARACTERS) };
  if (event.type !== "tool") return event;
  const input = JSON.stringify(event.input) ?? "";
  return {
    ...event,
    input: input.length > PAYLOAD_CHARACTERS ? keepHead(input, PAYLOAD_CHARACTERS) : event.input,
    output: event.output && keepTail(event.output, PAYLOAD_CHARACTERS),
  };
}

function withoutOutput(event: AgentEvent): AgentEvent | undefined {
  if (event.type === "output" || event.type === "thought") return undefined;
  return event.type === "tool" ? { ...event, input: undefined, output: undefined } : event;
}

function toLine(event: AgentEvent): string {
  return `${JSON.stringify({ at: Date.now(), ...event })}\n`;
}

function parseLine(line: string): TranscriptEntry[] {
  try {
    const entry = JSON.parse(line);
    return typeof entry.at === "number" && typeof entry.type === "string" ? [entry] : [];
  } catch {
    return [];
  }
}

function readFrom(path: string, offset: number): Buffer {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    return readBytes(file, offset, Math.max(0, fstatSync(file).size - offset));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return Buffer.alloc(0);
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function readBytes(file: number, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
}
