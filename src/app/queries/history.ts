import type { Attempt, Kept, Verdict } from "../../model/attempt.ts";
import { endingOf, explanationOf, type Outcome, type StateName } from "../../model/attempt-state.ts";
import type { Merge } from "../../model/merge.ts";
import { type HistoryEntry, isoTime } from "../../model/task.ts";
import { totalUsage, type Usage } from "../../model/usage.ts";
import { mergeEntries, readTranscript, type TranscriptEntry } from "../../platform/agents/transcript.ts";
import { readCheckOutput, transcriptPath } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { mergesFor } from "../../platform/store/merges.ts";
import { eventsOf, latestEvents, type TaskEvent } from "../../platform/store/state.ts";
import { resolveId } from "../../tracking/tasks/freshness.ts";
import { expireLeases } from "../../tracking/tasks/status-change.ts";
import { readDiff } from "./diff.ts";

export interface LogEntry extends HistoryEntry {
  task: string;
}

/** An attempt as scripts and people see it. */
export interface AttemptRecord extends Pick<Attempt, "id" | "number" | "role" | "usage"> {
  stage: StateName;
  agent: string | null;
  worker: string | null;
  outcome: Outcome | null;
  detail: string | null;
  branch: string | null;
  /** Its work, as a verdict names it. */
  commit: string | null;
  kept: Kept | null;
  /** What Coppice merged to land it. */
  merged: Merge[];
  verdict: Verdict | null;
  /** The commit on the target. */
  landed: string | null;
  startedAt: string;
  endedAt: string | null;
  transcript: TranscriptEntry[];
  diff: string | null;
  check: string | null;
}

export interface TaskLog {
  task: string;
  /** With the notes. Empty for a task in another tracker. */
  history: LogEntry[];
  attempts: AttemptRecord[];
  usage: Usage;
}

/** The last things that happened to any task, oldest first. */
export function recentHistory(workspace: Workspace, limit: number): LogEntry[] {
  expireLeases(workspace);
  return latestEvents(workspace.db, limit).map(toEntry);
}

/** Attempts are recorded here whichever tracker has the task, so its id there works too. */
export function loggedTask(workspace: Workspace, reference: string): string {
  return attemptsAt(workspace.db, reference.trim()).length > 0 ? reference.trim() : resolveId(workspace, reference);
}

/** All that is recorded of a task, or with `number` of that attempt and its reviews. */
export async function taskLog(workspace: Workspace, reference: string, number?: number): Promise<TaskLog> {
  const task = loggedTask(workspace, reference);
  expireLeases(workspace);
  const attempts = attemptsAt(workspace.db, task).filter((attempt) => (number ?? attempt.number) === attempt.number);
  const records: AttemptRecord[] = [];
  for (const attempt of attempts) records.push(await recordOf(workspace, attempt));
  return {
    task,
    history: eventsOf(workspace.db, task).map(toEntry),
    attempts: records,
    usage: totalUsage(attempts.map(({ usage }) => usage)),
  };
}

async function recordOf(workspace: Workspace, attempt: Attempt): Promise<AttemptRecord> {
  const { id, number, role, state, turn, work, kept = null, verdict = null, usage, startedAt, endedAt } = attempt;
  const { outcome = null, landed = null } = endingOf(attempt) ?? {};
  const { tip: commit = null, diff } = await readDiff(workspace, attempt);
  return {
    ...{ id, number, role, agent: turn?.agent ?? null, worker: turn?.worker ?? null, stage: state.name, outcome },
    ...{ detail: explanationOf(attempt) ?? null, branch: work?.branch ?? null, commit, kept, verdict, landed, usage },
    merged: mergesFor(workspace.db, id),
    startedAt: isoTime(startedAt),
    endedAt: endedAt === undefined ? null : isoTime(endedAt),
    transcript: mergeEntries(readTranscript(transcriptPath(workspace, id)).entries),
    diff,
    check: readCheckOutput(workspace, id),
  };
}

function toEntry({ task, at, actor, event, from, to, message }: TaskEvent): LogEntry {
  return { task, at: isoTime(at), actor, event, from, to, message };
}
