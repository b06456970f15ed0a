import type { Attempt } from "../../model/attempt.ts";
import { type AttemptState, holderOf, landedAs } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { RunRecord } from "../../model/run.ts";
import { printable } from "../../model/text.ts";
import { totalUsage, type Usage } from "../../model/usage.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import { readCheckOutput } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsBegunIn, readAttempt } from "../../platform/store/attempts.ts";
import { readRun, runsWithAgents } from "../../platform/store/runs.ts";
import { readDiff } from "./diff.ts";
import { type RunOverview, runsUnderWay } from "./overview.ts";

const MOST_RUNS = 50;

/** An attempt without its longer texts. */
export interface AttemptSummary extends Omit<Attempt, "said" | "work" | "kept"> {
  /** A run that is alive has it. */
  live: boolean;
}

export interface AttemptEvidence extends Attempt, Pick<AttemptSummary, "live"> {
  /** Of the commit that `diff` shows. */
  tip: string | undefined;
  diff: string | null;
  checkOutput: string | null;
}

export interface RunHeading extends Pick<RunRecord, "id" | "target" | "startedAt" | "endedAt"> {
  state: RunOverview["state"] | "ended";
}

export interface Timeline {
  /** Newest first. */
  runs: RunHeading[];
  /** Null when no agent has ever been run. */
  run: RunHeading | null;
  /** The run's latest, oldest first. */
  attempts: AttemptSummary[];
  /** Of all its attempts. */
  totals: { attempts: number; landed: number; usage: Usage };
}

/** The run with this id, or else the newest that is alive, or else the newest. */
export function timelineOf(workspace: Workspace, id: string | undefined, limit: number): Timeline {
  const { db } = workspace;
  const states = new Map(runsUnderWay(workspace).map((run) => [run.id, run.state]));
  const summarise = ({ id, target, startedAt, endedAt }: RunRecord): RunHeading => ({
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
      landed: attempts.filter(landedAs).length,
      usage: totalUsage(attempts.map(({ usage }) => usage)),
    },
  };
}

export async function evidenceOf(workspace: Workspace, id: string): Promise<AttemptEvidence> {
  const attempt = requireAttempt(workspace, id);
  const checkOutput = readCheckOutput(workspace, id);
  const { tip, diff } = await readDiff(workspace, attempt);
  return {
    ...attempt,
    state: withDetail(attempt.state, printable),
    live: isLive(workspace, attempt),
    tip,
    diff,
    checkOutput: checkOutput && printable(checkOutput),
  };
}

export function summaryOf(workspace: Workspace, attempt: Attempt): AttemptSummary {
  const { said, work, kept, state, ...rest } = attempt;

  return { ...rest, state: withDetail(state, () => undefined), live: isLive(workspace, attempt) };
}

export function requireAttempt({ db }: Workspace, id: string): Attempt {
  const attempt = readAttempt(db, id);
  if (attempt) return attempt;
  throw new CoppiceError("not_found", `No attempt has the id ${id}. "coppice log ID" lists a task's.`);
}

export function isLive({ stateDir }: Workspace, attempt: Attempt): boolean {
  const holder = holderOf(attempt);
  return holder !== undefined && isSupervising(stateDir, holder);
}

function withDetail(state: AttemptState, shown: (detail: string) => string | undefined): AttemptState {
  return "ending" in state && state.ending.detail
    ? { ...state, ending: { ...state.ending, detail: shown(state.ending.detail) } }
    : state;
}
