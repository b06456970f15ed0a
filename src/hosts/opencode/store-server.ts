import { createInterface } from "node:readline";
import type { ToolAnswer, ToolCall } from "../../app/tools/answer.ts";
import { callTool } from "../../app/tools/call.ts";
import { type Activity, notice } from "../../app/tools/notice.ts";
import { PRIMER } from "../../app/tools/priming.ts";
import type { Caller } from "../../model/caller.ts";
import { CoppiceError, type ErrorCode, messageOf } from "../../model/errors.ts";
import { actorOf } from "../../model/session.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { sessionKnownAs } from "../../platform/store/sessions.ts";
import { openWorkspace } from "../../tracking/sync/open.ts";
import type { Ledger } from "../../work/sessions/host.ts";
import { storedLedger } from "../../work/sessions/ledger.ts";

/** All that the plugin needs of the project, whose database OpenCode's runtime cannot open. */
export interface Store extends Ledger {
  /** `isBackground` says that the OpenCode session is one of Coppice's. */
  identify(agentSession: string): Promise<{ caller: Caller; isBackground: boolean }>;
  callTool(call: ToolCall): Promise<ToolAnswer>;
  notice(activity: Activity): Promise<string>;
  primer(): Promise<string>;
}

export interface StoreRequest {
  id: number;
  method: keyof Store;
  args: unknown[];
}

export interface StoreReply {
  id: number;
  value?: unknown;
  error?: { code: ErrorCode; message: string };
}

/** Answers requests, one JSON value a line, until standard input closes. */
export function serveStore(): void {
  let store: Store | undefined;
  createInterface({ input: process.stdin }).on("line", async (line) => {
    const { id, method, args }: StoreRequest = JSON.parse(line);
    const reply: StoreReply = { id };
    try {
      store ??= storeOf(await openWorkspace());
      reply.value = await Reflect.apply(store[method], store, args);
    } catch (error) {
      reply.error = { code: error instanceof CoppiceError ? error.code : "unavailable", message: messageOf(error) };
    }
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  });
}

function storeOf(workspace: Workspace): Store {
  return {
    ...storedLedger(workspace),
    async identify(agentSession) {
      const session = sessionKnownAs(workspace.db, agentSession);
      const conversation = session?.id ?? `opencode:${agentSession}`;
      const actor = session ? actorOf(session) : workspace.actor();
      const caller = { conversation, actor, agentSession, checkout: workspace.repository.checkout };
      return { caller, isBackground: session !== undefined };
    },
    callTool: (call) => callTool({ workspace }, call),
    notice: (activity) => notice(workspace, activity),
    primer: async () => PRIMER,
  };
}
