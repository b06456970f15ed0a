import type { Caller } from "../../model/caller.ts";
import { actorOf, type Session } from "../../model/session.ts";
import { processTable } from "../../platform/process/process-table.ts";
import { identify, markOf } from "../../platform/process/processes.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { conversationIn, sessionKnownAs } from "../../platform/store/sessions.ts";
import { takeNews } from "../../work/sessions/records.ts";
import type { Context } from "./operation.ts";

/** How far above this process an agent may be: a server is its child, and a command is somewhere in its shell. */
export const GENERATIONS = { server: 1, command: 8 };

/** An agent that a person started is known by its hooks, which run as its children, as do its servers and commands. */
export function withConversation(context: Context, generations: number): Context {
  const { workspace, caller } = context;
  if (caller.role !== "person") return context;
  const conversation = reportedAbove(workspace, generations) ?? caller.conversation;
  return {
    ...context,
    caller: { ...caller, conversation, actor: workspace.actor(), checkout: workspace.repository.checkout },
  };
}

/** The caller in one of OpenCode's own sessions. `isBackground` says that it is one of Coppice's. */
export function openCodeCaller(workspace: Workspace, agentSession: string): { caller: Caller; isBackground: boolean } {
  const session = sessionKnownAs(workspace.db, agentSession);
  const conversation = session?.id ?? `opencode:${agentSession}`;
  const actor = session ? actorOf(session) : workspace.actor();
  const caller: Caller = {
    role: session ? "session" : "person",
    conversation,
    actor,
    agentSession,
    checkout: workspace.repository.checkout,
  };
  return { caller, isBackground: session !== undefined };
}

function reportedAbove({ db }: Workspace, generations: number): string | undefined {
  let pid: number | undefined = process.ppid;
  for (let climbed = 0; pid && climbed < generations; climbed++) {
    const reported = conversationIn(db, markOf(identify(pid)));
    if (reported) return reported.id;
    pid = processTable.find(pid)?.parent;
  }
  return undefined;
}

/** The sessions that this conversation started and that have ended since it last asked. */
export function newsFor({ workspace }: Context, conversation: string): Promise<Session[]> {
  return takeNews(workspace, conversation);
}
