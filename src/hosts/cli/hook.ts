import { openClient } from "../../app/client.ts";
import { readStandardInput } from "../../app/text-file.ts";
import { hook } from "../../app/tools/hooks.ts";
import { LIMITS } from "../../model/limits.ts";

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
  const input: HookInput = JSON.parse(readStandardInput(LIMITS.programInputBytes));
  // Cursor also runs the hooks that it finds in Claude Code's settings.
  const host = input.cursor_version === undefined ? named : "cursor";
  const context = await contextFor(host, input);
  if (context === "") return undefined;
  if (host === "cursor") return { additional_context: context };
  return { hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext: context } };
}

async function contextFor(host: string, input: HookInput): Promise<string> {
  const client = openClient({ cwd: input.cwd || input.workspace_roots?.[0] });
  const activity = {
    host,
    session: `${input.session_id ?? input.conversation_id}`,
    subagent: input.agent_id || undefined,
    transcript: input.transcript_path ?? undefined,
    pid: process.ppid,
    starting: /^sessionStart$/i.test(input.hook_event_name),
    toolInput: input.tool_input,
  };
  return client.call(hook, activity).finally(() => client.close());
}
