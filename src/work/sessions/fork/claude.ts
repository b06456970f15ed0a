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

/**
 * The conversation in a Claude Code transcript, newest first. The file is a tree: following the parents from its
 * last entry leaves out what was rewound, and stops at the summary where the conversation was compacted.
 */
export function* claudeHistory(path: string): Generator<Message> {
  const results = new Map<string | undefined, string>();
  let wanted: string | null | undefined;
  /** Entries passed over since the last one on the path. */
  let aside: ClaudeEntry[] = [];

  for (const entry of recordsNewestFirst<ClaudeEntry>(path)) {
    if (entry.uuid === undefined || entry.isSidechain) continue;
    for (const { type, tool_use_id, content } of blocksIn(entry)) {
      if (type === "tool_result") results.set(tool_use_id, textOf(content));
    }
    if (wanted !== undefined && entry.uuid !== wanted) {
      aside.push(entry);
      continue;
    }
    // Calls that one reply made side by side branch off the path.
    const reply = entry.message?.id;
    const siblings = reply === undefined ? [] : aside.filter(({ message }) => message?.id === reply);
    for (const each of [...siblings, entry]) {
      const parts = each.isMeta ? [] : blocksIn(each).flatMap((block) => toPart(block, results));
      if (parts.length > 0) yield { role: each.type === "assistant" ? "assistant" : "user", parts };
    }
    [wanted, aside] = [entry.parentUuid, []];
    if (wanted === null) return;
  }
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
