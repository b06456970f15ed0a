import type { ProcessIdentity } from "./process.ts";
import type { Status } from "./task.ts";

/** The holder of every task that a run has claimed. Which run it is, the open attempt says. */
export const RUN_ACTOR = "coppice-run";

/** The source of tasks in Coppice's own store. */
export const NATIVE = "native";

/** A figure is absent when the agent does not report it. */
export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** A process, on any machine, that takes attempts from a queue. */
export interface FleetWorker {
  name: string;
  slots: number;
  busy: number;
}

export interface RunRecord {
  id: string;
  source: string;
  root?: string;
  target: string;
  process: ProcessIdentity;
  /** Holds its worktrees. */
  folder: string;
  /** How many more tasks its agents may add. */
  mayAdd: number;
  paused?: boolean;
  /** Present when its attempts go to a queue. */
  workers?: FleetWorker[];
  startedAt: number;
  endedAt?: number;
}

/**
 * An open attempt that belongs to no run is parked. If it is `awaiting` a person, it stays so until they decide;
 * otherwise a run takes it up at its stage. `held` work cannot land because of something in the user's checkout.
 */
export type Stage = "queued" | "working" | "reviewing" | "checking" | "awaiting" | "held";

/** The attempt was at fault, and uses up a retry. */
export const FAULTS = ["agent_failed", "timed_out", "no_change", "conflict", "hook_failed", "check_failed"] as const;

export type Outcome =
  | (typeof FAULTS)[number]
  | "landed"
  /** The task now waits for children or blockers that were added meanwhile. What the agent made has landed. */
  | "split"
  | "rejected"
  | "reviewed"
  | "gave_up"
  | "code_gone"
  | "edited"
  | "withdrawn"
  | "interrupted"
  | "rate_limited"
  | "unavailable";

export interface StatusReport {
  status: Status;
  message?: string;
}

/** One agent's turn at a task, and what became of its work. While it is open, it is the run's claim on its tasks. */
export interface Attempt {
  id: string;
  run?: string;
  source: string;
  /** The task, or with `--grouped` the section. */
  task: string;
  title: string;
  /** The tasks that finish when it lands. */
  tasks: string[];
  /** Counts this task's attempts from 1, across runs. A review has the number of the attempt it judges. */
  number: number;
  role: "work" | "review";
  stage: Stage;
  agent?: string;
  /** The slot, or the machine, that ran it. */
  worker?: string;
  /** When the worker had it, and for which run. It may wait for a verdict or a check long after. */
  turn?: { run: string; from: number; to?: number };
  target: string;
  /** The check that must pass. Absent when the work lands unchecked. */
  verify?: string;

  /** The target's commit that the agent started from. */
  base?: string;
  worktree?: string;
  /** Holds the agent's work as one commit on `base`, until that has landed or been carried into a later attempt. */
  branch?: string;
  /** The branch's tip when its work was last taken. */
  commit?: string;
  /** The files that it changes. */
  paths?: string[];
  /** The agent's last words. */
  summary?: string;
  /** What the agent said through `done` or `complete_task`, by task. */
  resolutions?: Record<string, string>;
  /** What the agent said through `block` or `fail`. */
  gaveUp?: StatusReport;
  verdict?: { accepted: boolean; message: string };
  /** Those of its tasks that this work does not finish, because they have come to wait for others. */
  waiting?: string[];
  /** The commit on the target. */
  landed?: string;

  outcome?: Outcome;
  /** The evidence for the outcome, or why the attempt is parked. */
  detail?: string;
  /** What its tracker is to be told. The attempt ends only once it has been. */
  report?: StatusReport;
  usage: Usage;
  startedAt: number;
  endedAt?: number;
}

/** Written before the target moves, and removed after, so that recovery knows what may be half done. */
export interface Landing {
  target: string;
  run: string;
  from: string;
  to: string;
  /** The checkout that is being fast-forwarded, and the git that does it. */
  checkout?: string;
  process?: ProcessIdentity;
  startedAt: number;
}

export function totalUsage(usages: Usage[]): Usage {
  const total: Usage = {};
  for (const usage of usages) {
    for (const key of ["inputTokens", "outputTokens", "costUsd"] as const) {
      if (usage[key] !== undefined) total[key] = (total[key] ?? 0) + usage[key];
    }
  }
  return total;
}
