import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { SessionOutput } from "../../model/capabilities/sessions.ts";
import { type Session, supervisorOf } from "../../model/session.ts";
import { keepTail } from "../../model/text.ts";
import { totalUsage } from "../../model/usage.ts";
import { recordsNewestFirst } from "../../platform/agents/newest-first.ts";
import { mergeEntries, type TranscriptEntry } from "../../platform/agents/transcript.ts";
import { Supervisor, windUp } from "../../platform/process/supervisor.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openSessions, readSession, sessionsAwaitedBy, updateSession } from "../../platform/store/sessions.ts";
import type { SessionRecords, TurnEnd } from "./host.ts";
import { findSession, listSessions } from "./list.ts";

const POLL_MS = 100;
const PROGRESS = { entries: 2000, characters: 3000 };

/** The records in a project's own database. Settings load only for a launch, since hooks ask for news all the time. */
export function storedRecords(workspace: Workspace): SessionRecords {
  return {
    async admit(request, facts) {
      await buryDead(workspace);
      const session = (await import("./admit.ts")).admit(workspace, request, facts);
      return { session, transcript: transcriptPath(workspace, session.id) };
    },
    end: async (id, turn, end) => endTurn(workspace, id, turn, end),
    find: async (reference) => findSession(workspace, reference),
    async list() {
      await buryDead(workspace);
      return listSessions(workspace);
    },
    output: (reader, reference, waitMs) => readOutput(workspace, reader, reference, waitMs),
    news: (conversation) => takeNews(workspace, conversation),
    async limits() {
      const { requireSettings } = await import("../../platform/project/settings.ts");
      const { forkTokens, forkResultCharacters, timeout, idleTimeout } = requireSettings(workspace.root);
      return { forkTokens, forkResultCharacters, timeout, idleTimeout };
    },
  };
}

export function endTurn(workspace: Workspace, id: string, turn: number, { usage = {}, ...end }: TurnEnd): Session {
  const { db } = workspace;
  return db.transaction(() => {
    const session = readSession(db, id);
    if (session?.status !== "running" || session.turns !== turn) return findSession(workspace, id);
    return updateSession(db, id, { ...end, usage: totalUsage([session.usage, usage]), endedAt: Date.now() });
  });
}

export async function takeNews(workspace: Workspace, conversation: string): Promise<Session[]> {
  const { db } = workspace;
  if (sessionsAwaitedBy(db, conversation).length === 0) return [];
  await buryDead(workspace);
  const ended = () => sessionsAwaitedBy(db, conversation).filter(({ status }) => status !== "running");
  if (ended().length === 0) return [];
  return db.transaction(() => ended().map(({ id }) => updateSession(db, id, { notify: null })));
}

async function readOutput(
  workspace: Workspace,
  reader: string,
  reference: string,
  waitMs: number,
): Promise<SessionOutput> {
  const { db } = workspace;
  const { id } = findSession(workspace, reference);
  const deadline = performance.now() + waitMs;
  while (findSession(workspace, id).status === "running" && performance.now() < deadline) await sleep(POLL_MS);
  await buryDead(workspace);
  const session = db.transaction(() => {
    const now = findSession(workspace, id);
    if (now.status !== "running" && now.notify === reader) updateSession(db, id, { notify: null });
    return now;
  });
  const progress = session.status === "finished" ? "" : progressIn(transcriptPath(workspace, id), session.result);
  return { session, text: [progress, session.result].filter(Boolean).join("\n\n") };
}

/** Ends whatever the session's supervisor left running, if that has died. */
export async function endLeftovers(workspace: Workspace, session: Session): Promise<void> {
  const supervisor = Supervisor.takeOver(workspace.stateDir, supervisorOf(session));
  if (!supervisor) return;

  const { holdNewObeyedPaths } = await import("../../platform/worktrees/obeyed.ts");
  const held = await windUp(supervisor, () => holdNewObeyedPaths(workspace, session.id));
  if (held) workspace.warn(held);
}

/** Records the end of those whose process has gone, and ends the agents that they left behind. */
async function buryDead(workspace: Workspace): Promise<void> {
  for (const { id } of openSessions(workspace.db)) {
    const session = findSession(workspace, id);
    const { status, turns, result = "" } = session;
    if (status !== "died") continue;
    await endLeftovers(workspace, session);
    endTurn(workspace, id, turns, { status, result });
  }
}

/** The end of what the agent has said and done in its latest turn, without what the result goes on to quote. */
function progressIn(transcript: string, result = ""): string {
  const entries: TranscriptEntry[] = [];
  for (const entry of existsSync(transcript) ? recordsNewestFirst<TranscriptEntry>(transcript) : []) {
    if (entry.type === "prompt" || entries.push(entry) >= PROGRESS.entries) break;
  }
  const lines = mergeEntries(entries.reverse()).flatMap((entry) => {
    if (entry.type === "tool") return entry.title ? `> ${entry.title}` : [];
    return entry.type === "message" || entry.type === "output" ? entry.text.trim() : [];
  });
  return keepTail(lines.filter((line) => !result.endsWith(`\n${line}`)).join("\n"), PROGRESS.characters);
}
