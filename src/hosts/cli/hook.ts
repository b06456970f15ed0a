import { buffer } from "node:stream/consumers";
import { markOfParent } from "../../app/tools/calling-agent.ts";
import { notice } from "../../app/tools/notice.ts";
import { callerFromEnvironment } from "../../model/caller.ts";
import { describeEnds } from "../../model/session.ts";
import { decodeText } from "../../model/text.ts";
import { openWorkspace } from "../../tracking/sync/open.ts";
import { takeNews } from "../../work/sessions/ledger.ts";

/** What Claude Code sends a hook. Codex and Gemini CLI send the same, and Cursor has a few names of its own. */
interface HookInput {
  hook_event_name: string;
  session_id?: string;
  conversation_id?: string;
  /** Present within a subagent, which has a context of its own. */
  agent_id?: string;
  transcript_path?: string | null;
  cwd?: string;
  workspace_roots?: string[];
  cursor_version?: string;
  tool_input?: unknown;
}

/** Reads an agent's hook event on standard input, and gives the reply that adds to its context, if there is any. */
export async function answerHook(named: string): Promise<object | undefined> {
  const input: HookInput = JSON.parse(decodeText(await buffer(process.stdin), "Standard input"));
  // Cursor also runs the hooks that it finds in Claude Code's settings.
  const host = input.cursor_version === undefined ? named : "cursor";
  const context = await contextFor(host, input);
  if (context === "") return undefined;
  if (host === "cursor") return { additional_context: context };
  return { hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext: context } };
}

async function contextFor(host: string, input: HookInput): Promise<string> {
  const main = callerFromEnvironment().conversation ?? `${host}:${input.session_id ?? input.conversation_id}`;
  const conversation = input.agent_id ? `${main}/${input.agent_id}` : main;
  const origin = input.agent_id
    ? {}
    : { host, transcript: input.transcript_path ?? undefined, process: markOfParent() };
  const workspace = await openWorkspace({ cwd: input.cwd || input.workspace_roots?.[0] });
  try {
    const starting = /^sessionStart$/i.test(input.hook_event_name);
    const told = await notice(workspace, { ...origin, conversation, starting, toolInput: input.tool_input });
    return [told, describeEnds(await takeNews(workspace, conversation))].filter(Boolean).join("\n\n");
  } finally {
    workspace.db.close();
  }
}
