import type { Attempt, Statements, TurnRecord, Work } from "../../model/attempt.ts";
import type { AttemptState, BusyState, Ending, StatusReport } from "../../model/attempt-state.ts";
import { withoutOldOutput } from "../../model/old-output.ts";
import type { ProcessIdentity } from "../../model/process.ts";
import type { RunRecord } from "../../model/run.ts";
import type { Shareable } from "../../model/shareable.ts";

/** An attempt as version 1 of the database has it, with its state spread over several fields. */
export interface OldAttempt
  extends Pick<
      Attempt,
      "id" | "source" | "task" | "title" | "tasks" | "waiting" | "number" | "role" | "target" | "base"
    >,
    Pick<Attempt, "verdict" | "usage" | "startedAt" | "endedAt">,
    Omit<Statements, "added">,
    Partial<Ending> {
  run?: string;
  stage: BusyState["name"] | "awaiting" | "held";
  report?: StatusReport;
  agent?: string;
  worker?: string;
  turn?: Pick<TurnRecord, "run" | "from" | "to">;
  verify?: string;
  worktree?: string;
  branch?: string;
  commit?: string;
  paths?: string[];
}

export interface OldRun extends RunRecord {
  process: ProcessIdentity;
  /** Of the groups that it had started. */
  leaders?: ProcessIdentity[];
  folder: string;
}

export function convertAttempt(old: OldAttempt, work: Work | undefined): Attempt {
  const { id, source, task, title, tasks, waiting, number, role, target, base, verdict, usage, startedAt, endedAt } =
    old;
  const { turn, agent = "", worker = "", verify, summary, resolutions, gaveUp } = old;
  return {
    ...{ id, state: stateFrom(old), source, task, title, tasks, waiting, number, role, target, base, work, verdict },
    check: verify === undefined ? undefined : { command: verify },
    turn: turn && { ...turn, agent, worker },
    said: { summary, resolutions, gaveUp },
    ...{ usage, startedAt, endedAt },
  };
}

function stateFrom({ run, stage, outcome, detail, landed, report, endedAt }: OldAttempt): AttemptState {
  const ending: Ending = { outcome: outcome ?? "interrupted", detail, landed };
  const reason = detail ?? "the run ended before it landed";
  if (endedAt !== undefined) return { name: "ended", ending, report };
  if (outcome === undefined) {
    if (stage === "awaiting" || stage === "held") return { name: stage, reason };
    if (run !== undefined) return { name: stage, run };
    if (stage === "reviewing" || stage === "checking") return { name: "parked", next: stage, reason };
  }
  return { name: "reporting", ending, report: stillOwed(report), run };
}

/** Its tracker has yet to hear, and is not to be told what was printed. */
function stillOwed({ status, message }: StatusReport = { status: "open" }): StatusReport {
  return { status, message: message && (withoutOldOutput(message) as Shareable) };
}
