import type { Answer } from "../../model/call.ts";
import type { Caller } from "../../model/caller.ts";
import { messageOf } from "../../model/errors.ts";
import { actorOf, describeEnds, type Session, supervisorOf } from "../../model/session.ts";
import type { AgentResult } from "../../platform/agents/agent.ts";
import { findAgent } from "../../platform/agents/catalog.ts";
import { isAlive } from "../../platform/process/processes.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { requireSettings, type Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { underPolicy } from "../../platform/sandbox/place.ts";
import { addPlaceholders, removePlaceholders } from "../../platform/sandbox/placeholders.ts";
import { openSessions, updateSession } from "../../platform/store/sessions.ts";
import { checkoutPlace } from "../../platform/worktrees/checkout-place.ts";
import { holdNewObeyedPaths, noteObeyedPaths } from "../../platform/worktrees/obeyed.ts";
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
  const held = await holdNewObeyedPaths(workspace, session.id);
  endTurn(workspace, session.id, session.turns, { status, result: held ? `${detail}\n\n${held}` : detail, usage });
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
  const settings = sessionSettings(workspace, orders.caller);
  // In a run it speaks for the attempt.
  const identity =
    session.attempt === undefined ? ({ role: "session", actor: actorOf(session) } as const) : orders.caller;
  const news = describeEnds(await takeNews(workspace, id));
  const program = findAgent(agent, settings.agents, settings);
  const hasPlaceholders = settings.sandbox !== null && session.attempt === undefined;
  if (hasPlaceholders) {
    addPlaceholders(cwd);
    await noteObeyedPaths(workspace, id, cwd);
  }
  const place = await checkoutPlace(workspace, settings, cwd);
  const turn = takeSingleTurn(workspace, settings, supervisorOf(session), answer, {
    agent: program,
    caller: { ...identity, conversation: id },
    place: program.isCommand ? place : underPolicy(place, settings.permissions),
    memory: id,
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
  return turn.finally(() => {
    const isLast = openSessions(db).every((other) => other.id === id || other.cwd !== cwd || !isAlive(other.process));
    if (hasPlaceholders && isLast) removePlaceholders(cwd);
  });
}

/** An agent that was started with no sandbox may be where there can be none. */
export function sessionSettings({ root }: Workspace, caller: Caller): Settings {
  return requireSettings(root, caller.isUnconfined ? { sandbox: null } : {});
}
