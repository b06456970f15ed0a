import { statSync } from "node:fs";
import type { Attempt } from "../../model/attempt.ts";
import { landedAs } from "../../model/attempt-state.ts";
import type { RunRecord } from "../../model/run.ts";
import { totalUsage, type Usage } from "../../model/usage.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsBegunIn, attemptsSince } from "../../platform/store/attempts.ts";
import { readRun, runsWithAgents } from "../../platform/store/runs.ts";
import { type AttemptSummary, summaryOf } from "./attempts.ts";
import { type RunOverview, runsUnderWay } from "./overview.ts";

const MOST_RUNS = 50;

export interface RunHeading extends Pick<RunRecord, "id" | "target" | "startedAt" | "endedAt" | "stopped"> {
  state: RunOverview["state"] | "ended";
}

export interface Timeline {
  /** Newest first. */
  runs: RunHeading[];
  /** Null when there has been none. If it was killed, `endedAt` is the last sign that it was alive. */
  run: RunHeading | null;
  /** The run's latest, oldest first. */
  attempts: AttemptSummary[];
  /** Those that a killed run had begun, and that landed during this one. */
  inherited: AttemptSummary[];
  /** Of all its attempts. */
  totals: { attempts: number; landed: number; usage: Usage };
}

/** The run with this id, or else the newest that is alive, or else the newest. */
export function timelineOf(workspace: Workspace, id: string | undefined, limit: number): Timeline {
  const { db } = workspace;
  const states = new Map(runsUnderWay(workspace).map((run) => [run.id, run.state]));
  const headingOf = ({ id, target, startedAt, endedAt, stopped, wasKilled }: RunRecord): RunHeading => ({
    ...{ id, target, startedAt, endedAt, stopped },
    state: wasKilled ? "dead" : (states.get(id) ?? "ended"),
  });
  const runs = runsWithAgents(db, MOST_RUNS).map(headingOf);
  const asked = id === undefined ? null : readRun(db, id);
  const alive = runs.find(({ state }) => state === "running" || state === "paused");
  const run = asked ? headingOf(asked) : (alive ?? runs[0] ?? null);
  const attempts = run ? attemptsBegunIn(db, run.id) : [];
  const inherited = run ? inheritedBy(workspace, run, runs) : [];
  const own = attempts.filter((attempt) => !(run && outlived(attempt, run)));
  return {
    runs,
    run: run?.state === "dead" ? { ...run, endedAt: lastSignOf(workspace, run, attempts) } : run,
    attempts: attempts.slice(-limit).map((attempt) => summaryOf(workspace, attempt)),
    inherited: inherited.map((attempt) => summaryOf(workspace, attempt)),
    totals: {
      attempts: attempts.length,
      landed: own.filter(landedAs).length + inherited.length,
      usage: totalUsage(attempts.map(({ usage }) => usage)),
    },
  };
}

/** Whether it ended only after its run had been killed and cleared up after. */
function outlived({ endedAt = 0 }: Attempt, run: RunHeading): boolean {
  return run.state === "dead" && run.endedAt !== undefined && endedAt >= run.endedAt;
}

function inheritedBy({ db }: Workspace, run: RunHeading, runs: RunHeading[]): Attempt[] {
  const killed = runs.filter(({ id, state }) => state === "dead" && id !== run.id);
  if (killed.length === 0) return [];
  return attemptsSince(db, run.startedAt).filter(
    (attempt) =>
      landedAs(attempt) &&
      (attempt.endedAt ?? 0) <= (run.endedAt ?? Date.now()) &&
      killed.some((earlier) => earlier.id === attempt.turn?.run && outlived(attempt, earlier)),
  );
}

/** A run that is killed cannot record when. */
function lastSignOf(workspace: Workspace, run: RunHeading, attempts: Attempt[]): number {
  const signs = attempts.flatMap((attempt) => {
    const { id, turn, endedAt = 0 } = attempt;
    const spoke = turn?.to ?? statSync(transcriptPath(workspace, id), { throwIfNoEntry: false })?.mtimeMs;
    return [turn?.from ?? 0, Math.floor(spoke ?? 0), outlived(attempt, run) ? 0 : endedAt];
  });
  return signs.reduce((latest, sign) => Math.max(latest, sign), run.startedAt);
}
