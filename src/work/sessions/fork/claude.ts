import { setTimeout as sleep } from "node:timers/promises";
import { recordsNewestFirst } from "../../../platform/agents/newest-first.ts";
import { inputText, type Message, type Part } from "./history.ts";

/** The format is Claude Code's own and may change, so nothing in it is taken for granted. */
interface ClaudeEntry {
  type?: string;
  uuid?: string;
  parentUuid?: string | null;
  isSidechain?: boolean;
  isMeta?: boolean;
  message?: { id?: string; content?: Content };
  attachment?: { type?: string; prompt?: Content };
  isCompactSummary?: boolean;
  /** On the boundary of a compaction: the steps that were kept word for word, which stay above it. */
  compactMetadata?: {
    preservedMessages?: { anchorUuid?: string; uuids?: string[] };
    preservedSegment?: { anchorUuid?: string; headUuid?: string; tailUuid?: string };
  };
}

type Content = string | (Block | null)[];

interface Block {
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Content;
}

const FLUSH = { polls: 40, pollMs: 50, entries: 50, promptCharacters: 40 };

/** Claude Code writes its transcript a moment late. This waits, briefly, for the call that carries the prompt. */
export async function transcriptCaughtUp(path: string, prompt: string): Promise<void> {
  const sought = JSON.stringify(prompt.slice(0, FLUSH.promptCharacters)).slice(1, -1);
  for (let polls = 0; polls < FLUSH.polls; polls++) {
    let looked = 0;
    for (const entry of recordsNewestFirst<ClaudeEntry>(path)) {
      if (blocksIn(entry).some(({ input }) => inputText(input).includes(sought))) return;
      if (++looked === FLUSH.entries) break;
    }
    await sleep(FLUSH.pollMs);
  }
}

/** The conversation in a Claude Code transcript, newest first. */
export function* claudeHistory(path: string): Generator<Message> {
  const results = new Map<string | undefined, string>();
  function* entries(): Generator<ClaudeEntry> {
    for (const entry of recordsNewestFirst<ClaudeEntry>(path)) {
      if (entry.uuid === undefined || entry.isSidechain) continue;
      for (const { type, tool_use_id, content } of blocksIn(entry)) {
        if (type === "tool_result") results.set(tool_use_id, textOf(content));
      }
      yield entry;
    }
  }
  for (const entry of liveBranch(entries())) {
    const parts = entry.isMeta ? [] : blocksIn(entry).flatMap((block) => toPart(block, results));
    if (parts.length > 0) yield { role: entry.type === "assistant" ? "assistant" : "user", parts };
  }
}

/** The file is a tree: following the parents from its last entry leaves out what was rewound. */
function* liveBranch(entries: Generator<ClaudeEntry>): Generator<ClaudeEntry> {
  let wanted: string | null | undefined;
  /** Entries passed over since the last one on the path. */
  let aside: ClaudeEntry[] = [];
  let summary: ClaudeEntry | undefined;

  for (const entry of entries) {
    if (entry.compactMetadata) return yield* sinceCompaction(entry, summary, entries);
    if (entry.isCompactSummary) summary ??= entry;
    if (summary) continue;
    if (wanted !== undefined && entry.uuid !== wanted) {
      aside.push(entry);
      continue;
    }
    // Calls that one reply made side by side branch off the path.
    const reply = entry.message?.id;
    if (reply !== undefined) yield* aside.filter(({ message }) => message?.id === reply);
    yield entry;
    [wanted, aside] = [entry.parentUuid, []];
    if (wanted === null) return;
  }
  if (summary) yield summary;
}

/** What a compaction left of the `earlier` entries. The kept steps follow their anchor: the summary, or the boundary. */
function sinceCompaction(
  { uuid, compactMetadata: { preservedMessages: list, preservedSegment: segment } = {} }: ClaudeEntry,
  summary: ClaudeEntry | undefined,
  earlier: Iterable<ClaudeEntry>,
): ClaudeEntry[] {
  const listed = Array.isArray(list?.uuids) ? list.uuids : undefined;
  const wanted = new Set(listed ?? (segment ? [segment.tailUuid] : []));
  const kept: ClaudeEntry[] = [];
  for (const entry of earlier) {
    if (wanted.size === 0) break;
    if (!wanted.delete(entry.uuid)) continue;
    kept.push(entry);
    if (!listed && entry.uuid !== segment?.headUuid && entry.parentUuid) wanted.add(entry.parentUuid);
  }
  if (!summary) return kept;
  return (list ?? segment)?.anchorUuid === uuid ? [summary, ...kept] : [...kept, summary];
}

/** What the user typed while the agent was busy is kept as an attachment. */
function blocksIn({ attachment, message }: ClaudeEntry): Block[] {
  return blocksOf(attachment?.type === "queued_command" ? attachment.prompt : message?.content);
}

function toPart({ type, text, id, name = "", input }: Block, results: Map<string | undefined, string>): Part[] {
  if (type === "tool_use") return [{ type: "call", tool: name, input: inputText(input), result: results.get(id) }];
  if (type === "image" || type === "document") return [{ type: "text", text: `[${type} left out]` }];
  return type === "text" && text ? [{ type: "text", text }] : [];
}

function blocksOf(content: Content | undefined): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.flatMap((block) => block ?? []) : [];
}

function textOf(content: Content | undefined): string {
  return blocksOf(content)
    .map(({ type, text }) => text ?? `[${type} left out]`)
    .join("\n");
}
