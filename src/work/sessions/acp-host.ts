import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { finished } from "node:stream/promises";
import type { Capabilities, Delegation } from "../../model/capabilities/sessions.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { Inheritance, Session } from "../../model/session.ts";
import { findAgent } from "../../platform/agents/catalog.ts";
import { PRESETS } from "../../platform/agents/presets.ts";
import { COPPICE_COMMAND } from "../../platform/agents/tool-server.ts";
import { agentEnvironment } from "../../platform/process/environment.ts";
import { endGroup } from "../../platform/process/processes.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { readAttempt } from "../../platform/store/attempts.ts";
import { openSessions, readConversation, readSession } from "../../platform/store/sessions.ts";
import { forkPrompt } from "./fork/history.ts";
import { historyOf } from "./fork/parent.ts";
import { tokenCounter } from "./fork/tokens.ts";
import { trimHistory } from "./fork/trim.ts";
import type { PreparedTurn } from "./host.ts";
import { sessionCapabilities } from "./provide.ts";
import { endLeftovers, endTurn, storedRecords } from "./records.ts";
import { type Orders, sessionSettings } from "./supervise.ts";

/** Long enough for a supervisor to ask its agent to stop, and then to end it. */
const STOP_MS = 10_000;

/** Sessions over the Agent Client Protocol. Each turn has a detached supervisor, and so outlives its caller. */
export function acpSessions(workspace: Workspace): Capabilities {
  return sessionCapabilities(storedRecords(workspace), {
    name: "coppice",
    prepare: (request, resumed) => prepare(workspace, request, resumed),
    stop: (session) => stop(workspace, session),
  });
}

/** An attempt's sessions write in its worktree, which is about to be saved and given to another. */
export async function endSessionsOf(workspace: Workspace, attempt: string): Promise<void> {
  const open = () => openSessions(workspace.db).filter((session) => session.attempt === attempt);
  // One may start another as it is stopped, but no deeper than the limit.
  for (let sessions = open(); sessions.length > 0; sessions = open()) {
    await Promise.all(sessions.map((session) => stop(workspace, session)));
    for (const { id, turns } of sessions)
      endTurn(workspace, id, turns, { status: "cancelled", result: "It was cancelled." });
  }
}

async function prepare(workspace: Workspace, request: Delegation, resumed: Session | undefined): Promise<PreparedTurn> {
  const settings = sessionSettings(workspace, request.caller);
  const { agent, model } = chooseAgent(workspace, settings, request, resumed);
  findAgent(agent, settings.agents).checkInstalled();
  await requireSandbox(settings);
  const cwd = resumed?.cwd ?? workspace.repository.checkout;
  if (!existsSync(cwd)) throw new CoppiceError("not_found", `Its folder, ${cwd}, is gone. Start a new session.`);
  const { prompt, ...inheritance } = request.fork
    ? await fork(workspace, settings, request)
    : { prompt: request.prompt };

  const [node, script] = COPPICE_COMMAND;
  const supervisor = spawn(node, [script, "bg", "supervise"], {
    cwd,
    env: agentEnvironment({}, settings.passEnv),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(supervisor, "spawn");
  const over = once(supervisor, "exit");
  supervisor.unref();
  const send = (text: string) => finished(supervisor.stdin.end(text), { readable: false });

  return {
    facts: { host: "coppice", agent, model, cwd, pid: supervisor.pid ?? 0, ...inheritance },
    async begin({ session }) {
      await send(JSON.stringify({ id: session.id, prompt, caller: request.caller } satisfies Orders));
      return { over };
    },
    abandon: () => send(""),
  };
}

async function fork(
  workspace: Workspace,
  settings: Settings,
  { caller, forkOf = caller.conversation, prompt }: Delegation,
): Promise<{ prompt: string; inherited: Inheritance }> {
  const history = await historyOf(workspace, forkOf, prompt);
  const { messages, inherited } = trimHistory(history, settings, await tokenCounter());
  return { prompt: forkPrompt(messages, inherited, prompt), inherited };
}

/** Unless it is told otherwise, an agent that Coppice started delegates to its own kind. */
function chooseAgent(
  { db }: Workspace,
  settings: Settings,
  { caller, forkOf: from = caller.conversation, ...asked }: Delegation,
  resumed: Session | undefined,
): Pick<Session, "agent" | "model"> {
  const parent = readSession(db, from);
  const isKnown = (name?: string) => name !== undefined && (PRESETS.has(name) || Object.hasOwn(settings.agents, name));
  const defaults = [parent?.agent, readAttempt(db, from)?.turn?.agent].filter(isKnown);
  const host = [parent?.host, readConversation(db, from)?.host].find(isKnown);
  const agent = resumed?.agent ?? asked.agent ?? defaults[0] ?? settings.agent ?? host;
  if (agent === undefined) {
    const names = [...new Set([...PRESETS.keys(), ...Object.keys(settings.agents)])].join(", ");
    throw new CoppiceError("usage", `Name an agent (${names}), or set agent in the settings.`);
  }
  const usual = [resumed, parent, settings].find((choice) => choice?.agent === agent);
  return { agent, model: asked.model ?? usual?.model };
}

async function stop(workspace: Workspace, session: Session): Promise<void> {
  await endGroup(session.process, STOP_MS);
  await endLeftovers(workspace, session);
}
