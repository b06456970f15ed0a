import type { Answer } from "../../model/call.ts";
import type { Caller } from "../../model/caller.ts";
import { messageOf } from "../../model/errors.ts";
import { actorOf, describeEnds, type Session, supervisorOf } from "../../model/session.ts";
import type { AgentResult } from "../../platform/agents/agent.ts";
import { findAgent } from "../../platform/agents/catalog.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { updateSession } from "../../platform/store/sessions.ts";
import { findSession } from "./list.ts";
import { endTurn, takeNews } from "./records.ts";
import { takeSingleTurn } from "./single-turn.ts";

/** What a supervisor is sent on its standard input, once its session is on record. */
export interface Orders {
  id: string;
  prompt: string;
  caller: Caller;
}

/** Has the agent take one turn of a session, and records how that ended. */
export async function supervise(
  workspace: Workspace,
  orders: Orders,
  answer: Answer,
  signal: AbortSignal,
): Promise<void> {
  const session = findSession(workspace, orders.id);
  const { outcome, detail, usage } = await takeTurn(workspace, session, orders, answer, signal).catch(
    (error): AgentResult => ({ outcome: "failed", detail: messageOf(error), usage: {} }),
  );
  const status = outcome === "finished" || outcome === "cancelled" ? outcome : "failed";
  endTurn(workspace, session.id, session.turns, { status, result: detail, usage });
}

async function takeTurn(
  workspace: Workspace,
  session: Session,
  orders: Orders,
  answer: Answer,
  signal: AbortSignal,
): Promise<AgentResult> {
  const { db } = workspace;
  const { id, cwd, agent } = session;
  const settings = requireSettings(workspace.root);
  // In a run it speaks for the attempt.
  const identity =
    session.attempt === undefined ? ({ role: "session", actor: actorOf(session) } as const) : orders.caller;
  const news = describeEnds(await takeNews(workspace, id));
  return takeSingleTurn(workspace, supervisorOf(session), answer, {
    agent: findAgent(agent, settings.agents, settings),
    caller: { ...identity, conversation: id },
    cwd,
    prompt: news ? `${news}\n\n${orders.prompt}` : orders.prompt,
    model: session.model,
    resume: session.agentSession,
    priorCostUsd: session.usage.costUsd,
    idleMs: settings.idleTimeout,
    totalMs: settings.timeout,
    transcript: transcriptPath(workspace, id),
    signal,
    onOpen: (agentSession) => updateSession(db, id, { agentSession }),
  });
}
