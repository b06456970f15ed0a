import type { ToolCallUpdate } from "@agentclientprotocol/sdk";

/** What is known of a tool call from all its updates so far. */
export interface ToolCall {
  title: string;
  kind: string;
  /** Some update showed that it changes files. */
  edits: boolean;
  paths: string[];
  /** Its input's `command`, where the agent gives one. */
  command?: unknown;
  /** The MCP server whose tool it is, where the agent says so. */
  server?: unknown;
}

const EDITING = ["edit", "delete", "move"];
const PATH_FIELDS = ["path", "file_path", "filePath", "filepath", "notebook_path"];

export function updateCall(known: ToolCall | undefined, update: ToolCallUpdate): ToolCall {
  const kind = update.kind ?? known?.kind ?? "other";
  const diffs = update.content?.filter((part) => part.type === "diff") ?? [];
  const named = [...(update.locations ?? []), ...diffs].map(({ path }) => path);
  const paths = named.length > 0 ? named : PATH_FIELDS.map((field) => dig(update.rawInput, field));
  return {
    title: update.title ?? known?.title ?? kind,
    kind,
    command: dig(update.rawInput, "command") ?? known?.command,
    server: serverOf(update) ?? known?.server,
    edits: known?.edits || EDITING.includes(kind) || diffs.length > 0,
    paths: [...new Set([...(known?.paths ?? []), ...paths.filter((path) => typeof path === "string")])],
  };
}

function serverOf({ _meta, rawInput }: ToolCallUpdate): unknown {
  const codex = dig(_meta, "is_mcp_tool_call") ? dig(rawInput, "server") : undefined;
  return codex ?? dig(_meta, "gemini-cli", "mcp", "server_name");
}

/** The call's whole output so far, from whichever field this agent uses. */
export function outputOf({ content, rawOutput }: ToolCallUpdate): string | undefined {
  const blocks = content?.flatMap((part) => (part.type === "content" ? [part.content] : [])) ?? [];
  const texts = blocks.flatMap((block) => (block.type === "text" ? [block.text] : []));
  if (texts.length > 0) return texts.join("\n");
  if (rawOutput === undefined || rawOutput === null) return undefined;
  return typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
}

/** Reads a field that the protocol leaves to each agent. */
export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (inner && typeof inner === "object" ? Reflect.get(inner, key) : undefined), value);
}
