import { Capabilities, type DelegationEvent } from "../../model/capabilities/sessions.ts";
import { GENERATIONS, openCodeCaller, withConversation } from "../operations/conversation.ts";
import { type Context, EVERYONE, operation, type Watcher } from "../operations/operation.ts";
import { capabilitiesFor } from "../operations/sessions.ts";
import { callTool } from "./call.ts";
import { describeTool, toolsFor } from "./definitions.ts";

export const listTools = operation({
  name: "tools",
  callers: EVERYONE,
  input: () => ({}),
  needsStore: false,
  run: ({ caller }) => toolsFor(caller).map(describeTool),
});

/** `agentSession` is OpenCode's id for the conversation, where its plugin is the host. */
export const useTool = operation({
  name: "tool",
  callers: EVERYONE,
  input: (z) => ({ name: z.string(), args: z.unknown().optional(), agentSession: z.string().optional() }),
  run(given, { name, args, agentSession }, { emit }: Watcher<DelegationEvent>) {
    const context = inOpenCode(given, agentSession) ?? withConversation(given, GENERATIONS.server);
    // The plugin has sessions of its own, and gives their news with each tool's result.
    const capabilities = agentSession === undefined ? capabilitiesFor(context) : new Capabilities();
    capabilities.observe(emit);
    return callTool(context, capabilities, name, args);
  },
});

function inOpenCode(context: Context, agentSession: string | undefined): Context | undefined {
  if (agentSession === undefined || context.caller.role !== "person") return undefined;
  const { caller } = openCodeCaller(context.workspace, agentSession);
  return { ...context, caller, workspace: { ...context.workspace, actor: () => caller.actor ?? "" } };
}
