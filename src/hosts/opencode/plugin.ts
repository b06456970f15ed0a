import { answerWith } from "../../app/tools/answer.ts";
import { runBackgroundTool } from "../../app/tools/background.ts";
import { isBackgroundTool, TOOLS, type ToolName, toolsFor } from "../../app/tools/definitions.ts";
import { callerFromEnvironment } from "../../model/caller.ts";
import { describeEnds } from "../../model/session.ts";
import { apiOf, type NativeEvent, type PluginClient } from "../../work/sessions/opencode/api.ts";
import { NativeHost } from "../../work/sessions/opencode/native-host.ts";
import { sessionCapabilities } from "../../work/sessions/provide.ts";
import { Messenger } from "./messenger.ts";
import { connectStore } from "./store-client.ts";
import type { Store } from "./store-server.ts";

interface PluginInput {
  client: PluginClient;
  directory: string;
}

/** The OpenCode plugin. OpenCode takes every export of this module for one, so there is no other. */
export default async function coppice(input: PluginInput): Promise<object> {
  // On a worker the tasks are elsewhere.
  if (process.env.COPPICE_RELAY) return {};
  const { store, close } = connectStore(input.directory);
  // An OpenCode that Coppice started has the tools over MCP, and ends with its turn, as its own sessions would.
  const { conversation } = callerFromEnvironment();
  const { dispose, ...hooks } = conversation === undefined ? nativeTools(input, store) : { dispose: undefined };

  return {
    ...hooks,
    async "tool.execute.after"(call: { sessionID: string; args: unknown }, result: { output?: unknown }) {
      if (typeof result.output !== "string") return;
      try {
        const own = conversation ?? (await store.identify(call.sessionID)).caller.conversation;
        const block = await store.notice({ conversation: own, toolInput: call.args });
        result.output = [result.output, block, describeEnds(await store.news(own))].filter(Boolean).join("\n\n");
      } catch {
        // With no project here, OpenCode's own tools must still work.
      }
    },
    async dispose() {
      await dispose?.();
      close();
    },
  };
}

function nativeTools({ client, directory }: PluginInput, store: Store): { dispose(): Promise<void> } {
  const api = apiOf(client);
  const host = new NativeHost(api, store, directory);
  const messenger = new Messenger(api, store);
  const capabilities = sessionCapabilities(store, host);
  capabilities.observe(({ type, request: { caller } }) => {
    if (type !== "delegation.requested" && caller.agentSession) messenger.tell(caller.agentSession);
  });

  const tool = (name: ToolName) => ({
    description: TOOLS[name].description,
    args: TOOLS[name].input,
    async execute(args: unknown, { sessionID }: { sessionID: string }): Promise<string> {
      const { caller } = await store.identify(sessionID);
      const { text, isError } = isBackgroundTool(name)
        ? await answerWith(() => runBackgroundTool(capabilities, caller, name, args))
        : await store.callTool({ name, args, caller });
      if (isError) throw new Error(text);
      return text;
    },
  });

  const hooks = {
    tool: Object.fromEntries(toolsFor(undefined).map((name) => [name, tool(name)])),
    // The server would offer every tool a second time.
    async config({ mcp }: { mcp?: { coppice?: { enabled?: boolean } } }) {
      if (mcp?.coppice) mcp.coppice.enabled = false;
    },
    async event({ event }: { event: NativeEvent }) {
      host.observe(event);
      messenger.observe(event);
    },
    // Onto the last, since some providers take only one system message.
    async "experimental.chat.system.transform"(_: unknown, { system }: { system: string[] }) {
      const primer = await store.primer().catch(() => undefined);
      if (primer) system.push([system.pop(), primer].filter(Boolean).join("\n\n"));
    },
    dispose: () => host.stopAll(),
  };
  return hooks;
}
