import { type Attempt, type RunRecord, totalUsage, type Usage } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { isAlive } from "../../platform/process/processes.ts";
import { readCheckOutput, readDiff } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsBegunIn, readAttempt } from "../../platform/store/attempts.ts";
import { readRun, runsWithAgents } from "../../platform/store/runs.ts";
import { type RunOverview, runsUnderWay } from "./overview.ts";

const MOST_RUNS = 50;

/** An attempt without its longer texts. */
export interface AttemptSummary extends Omit<Attempt, "detail" | "summary" | "resolutions" | "paths" | "report"> {
  /** A run that is alive has it. */
  live: boolean;
}

export interface AttemptEvidence extends Attempt, Pick<AttemptSummary, "live"> {
  diff: string | null;
  check: string | null;
}

export interface RunSummary extends Pick<RunRecord, "id" | "target" | "startedAt" | "endedAt"> {
  state: RunOverview["state"] | "ended";
}

export interface Timeline {
  /** Newest first. */
  runs: RunSummary[];
  /** Null when no agent has ever been run. */
  run: RunSummary | null;
  /** The run's latest, oldest first. */
  attempts: AttemptSummary[];
  /** Of all its attempts. */
  totals: { attempts: number; landed: number; usage: Usage };
}

/** The run with this id, or else the newest that is alive, or else the newest. */
export function timelineOf(workspace: Workspace, id: string | undefined, limit: number): Timeline {
  const { db } = workspace;
  const states = new Map(runsUnderWay(workspace).map((run) => [run.id, run.state]));
  const summarise = ({ id, target, startedAt, endedAt }: RunRecord): RunSummary => ({
    ...{ id, target, startedAt, endedAt },
    state: states.get(id) ?? "ended",
  });
  const runs = runsWithAgents(db, MOST_RUNS).map(summarise);
  const asked = id === undefined ? null : readRun(db, id);
  const alive = runs.find(({ state }) => state === "running" || state === "paused");
  const run = asked ? summarise(asked) : (alive ?? runs[0] ?? null);
  const attempts = run ? attemptsBegunIn(db, run.id) : [];
  return {
    runs,
    run,
    attempts: attempts.slice(-limit).map((attempt) => summaryOf(workspace, attempt)),
    totals: {
      attempts: attempts.length,
      landed: attempts.filter(({ landed }) => landed).length,
      usage: totalUsage(attempts.map(({ usage }) => usage)),
    },
  };
}

export async function evidenceOf(workspace: Workspace, id: string): Promise<AttemptEvidence> {
  const attempt = requireAttempt(workspace, id);
  const [live, check] = [isLive(workspace, attempt), readCheckOutput(workspace, attempt)];
  return { ...attempt, live, check, diff: await readDiff(workspace, attempt) };
}

export function summaryOf(workspace: Workspace, attempt: Attempt): AttemptSummary {
  const { detail, summary, resolutions, paths, report, ...brief } = attempt;
  return { ...brief, live: isLive(workspace, attempt) };
}

export function requireAttempt({ db }: Workspace, id: string): Attempt {
  const attempt = readAttempt(db, id);
  if (attempt) return attempt;
  throw new CoppiceError("not_found", `No attempt has the id ${id}. "coppice log ID" lists a task's.`);
}

export function isLive({ db }: Workspace, { run, endedAt }: Attempt): boolean {
  const owner = run !== undefined && endedAt === undefined ? readRun(db, run) : null;
  return owner !== null && isAlive(owner.process);
}
