import { recordsNewestFirst } from "../../agents/newest-first.ts";
import { inputText, type Message, type Part } from "./history.ts";

/** The format is Claude Code's own and may change, so nothing in it is taken for granted. */
interface Entry {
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

/**
 * The conversation in a Claude Code transcript, newest first. The file is a tree: following the parents from its
 * last entry leaves out what was rewound, and stops at the summary where the conversation was compacted.
 */
export function* claudeHistory(path: string): Generator<Message> {
  const results = new Map<string | undefined, string>();
  let wanted: string | null | undefined;
  let reply: string | undefined;

  for (const entry of recordsNewestFirst<Entry>(path)) {
    if (entry.uuid === undefined || entry.isSidechain) continue;
    // What the user typed while the agent was busy is kept as an attachment.
    const queued = entry.attachment?.type === "queued_command" ? entry.attachment.prompt : undefined;
    const blocks = blocksOf(queued ?? entry.message?.content);
    for (const block of blocks) if (block.type === "tool_result") results.set(block.tool_use_id, textOf(block.content));

    const isOnPath = wanted === undefined || entry.uuid === wanted;
    // Calls that one reply made side by side branch off the path.
    if (!isOnPath && (reply === undefined || entry.message?.id !== reply)) continue;
    if (isOnPath) [wanted, reply] = [entry.parentUuid, entry.message?.id ?? reply];
    const parts = entry.isMeta ? [] : blocks.flatMap((block) => toPart(block, results));
    if (parts.length > 0) yield { role: entry.type === "assistant" ? "assistant" : "user", parts };
    if (wanted === null) return;
  }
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
