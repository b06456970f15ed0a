import { openCodeSessions } from "../../app/opencode-sessions.ts";
import { openCallPipe } from "../../app/pipe-client.ts";
import type { NativeEvent, PluginClient } from "../../app/results.ts";
import { answerWith, type ToolAnswer } from "../../app/tools/answer.ts";
import { runBackgroundTool } from "../../app/tools/background.ts";
import { isBackgroundTool, TOOLS, type ToolName, toolsFor } from "../../app/tools/definitions.ts";

interface PluginInput {
  client: PluginClient;
  directory: string;
}

type CallPipe = ReturnType<typeof openCallPipe>;

/** The OpenCode plugin. OpenCode takes every export of this module for one, so there is no other. */
export default async function coppice(input: PluginInput): Promise<object> {
  const pipe = openCallPipe(input.directory);
  // An OpenCode that Coppice started has the tools over MCP, and ends with its turn, as its own sessions would.
  const { dispose, ...hooks } = process.env.COPPICE_CHANNEL ? { dispose: undefined } : nativeTools(input, pipe);
  return {
    ...hooks,
    async "tool.execute.after"(call: { sessionID: string; args: unknown }, result: { output?: unknown }) {
      if (typeof result.output !== "string") return;
      // With no project here, OpenCode's own tools must still work.
      const told = await pipe
        .call("hook", { host: "opencode", session: call.sessionID, toolInput: call.args })
        .catch(() => "");
      result.output = [result.output, told].filter(Boolean).join("\n\n");
    },
    async dispose() {
      await dispose?.();
      pipe.close();
    },
  };
}

function nativeTools({ client, directory }: PluginInput, pipe: CallPipe): { dispose(): Promise<void> } {
  const sessions = openCodeSessions(client, directory, pipe.call);
  const tool = (name: ToolName) => ({
    description: TOOLS[name].description,
    args: TOOLS[name].input,
    async execute(args: unknown, { sessionID: agentSession }: { sessionID: string }): Promise<string> {
      const { text, isError } = isBackgroundTool(name)
        ? await answerWith(async () =>
            runBackgroundTool(sessions.capabilities, await sessions.callerIn(agentSession), name, args),
          )
        : ((await pipe.call("tool", { name, args, agentSession })) as ToolAnswer);
      if (isError) throw new Error(text);
      return text;
    },
  });
  const hooks = {
    tool: Object.fromEntries(toolsFor({ role: "person" }).map((name) => [name, tool(name)])),
    // The server would offer every tool a second time.
    async config({ mcp }: { mcp?: { coppice?: { enabled?: boolean } } }) {
      if (mcp?.coppice) mcp.coppice.enabled = false;
    },
    async event({ event }: { event: NativeEvent }) {
      sessions.observe(event);
    },
    // Onto the last, since some providers take only one system message.
    async "experimental.chat.system.transform"(_: unknown, { system }: { system: string[] }) {
      const primed = (await pipe.call("prime", {}).catch(() => undefined)) as { primer: string } | undefined;
      if (primed) system.push([system.pop(), primed.primer].filter(Boolean).join("\n\n"));
    },
    dispose: sessions.stopAll,
  };
  return hooks;
}
