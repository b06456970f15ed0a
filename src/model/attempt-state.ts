import type { Shareable } from "./shareable.ts";
import type { Status } from "./task.ts";

/** The attempt was at fault, and uses up a retry. */
export const FAULTS = ["agent_failed", "timed_out", "no_change", "hook_failed", "check_failed", "forbidden"] as const;

export type Outcome =
  | (typeof FAULTS)[number]
  | "landed"
  /** Its work is on the branch of its task's own pull request. */
  | "proposed"
  /** Other work reached the target first. */
  | "conflict"
  /** The task now waits for children or blockers that were added meanwhile. What the agent made has landed. */
  | "split"
  | "rejected"
  | "reviewed"
  | "gave_up"
  /** Its agent has put a question to a person. */
  | "asked"
  /** A person said something that its agent did not hear, so the work needs another turn. */
  | "told"
  | "code_gone"
  | "edited"
  | "withdrawn"
  | "interrupted"
  | "rate_limited"
  | "unavailable"
  /** Something went wrong around the agent, such as its worktree being deleted. */
  | "error";

export interface Ending {
  outcome: Outcome;
  /** The evidence for the outcome. It may hold what was printed, so it stays on this machine. */
  detail?: string | undefined;
  /** What its tracker is told, where the usual words for the outcome would say too little. */
  words?: Shareable | undefined;
  /** The commit on the target, or on its pull request's branch. */
  landed?: string;
  /** It is a fault, though its outcome is not usually one. */
  usesRetry?: boolean;
}

/** What a tracker is told about a task. */
export interface StatusReport {
  status: Status;
  message?: Shareable | undefined;
  /** The message is a question, on which the task is blocked. */
  isQuestion?: boolean;
  /** The person whose decision it was. */
  by?: string | undefined;
}

/** A run is taking the attempt through this step. */
export interface BusyState {
  name: "queued" | "working" | "reviewing" | "checking";
  run: string;
}

/** Its work is finished but has not landed, and no run has it. Like a `detail`, the `reason` stays on this machine. */
export type WaitingState =
  /** For a person's verdict. `cause` is as much of the reason as may travel. */
  | { name: "awaiting"; reason: string; cause?: Shareable }
  /** For something in the user's checkout to be out of the way. */
  | { name: "held"; reason: string }
  /** For any run, which goes on with `next`. */
  | { name: "parked"; reason: string; next: "reviewing" | "checking" };

/** Where an attempt is. docs/attempts.md draws it, and only `moveAttempt` changes it. */
export type AttemptState =
  | BusyState
  | WaitingState
  /** It is over, but its tracker has yet to hear. With no `run`, any may tell it. */
  | { name: "reporting"; ending: Ending; report: StatusReport; run?: string | undefined }
  | { name: "ended"; ending: Ending; report?: StatusReport };

export type StateName = AttemptState["name"];

/** Every way in which an attempt's state may change. One that is open keeps all others off its tasks. */
export const NEXT_STATES: Record<StateName, readonly StateName[]> = {
  queued: ["working", "checking", "reporting", "ended"],
  working: ["reviewing", "checking", "awaiting", "reporting", "ended"],
  reviewing: ["checking", "awaiting", "parked", "reporting"],
  checking: ["awaiting", "held", "parked", "reporting"],
  awaiting: ["checking", "parked", "reporting", "ended"],
  held: ["checking", "reporting", "ended"],
  parked: ["reviewing", "checking", "reporting", "ended"],
  reporting: ["reporting", "ended"],
  ended: [],
};

interface HasState {
  state: AttemptState;
}

/** The run that has the attempt, alive or not. */
export function holderOf({ state }: HasState): string | undefined {
  return "run" in state ? state.run : undefined;
}

export function endingOf({ state }: HasState): Ending | undefined {
  return "ending" in state ? state.ending : undefined;
}

export function reportOf({ state }: HasState): StatusReport | undefined {
  return "ending" in state ? state.report : undefined;
}

/** The commit as which its work is on the target. */
export function landedAs(attempt: HasState): string | undefined {
  return endingOf(attempt)?.landed;
}

export function isWaiting(state: AttemptState): state is WaitingState {
  return "reason" in state;
}

/** Whether its agent is yet to finish. */
export function isWithAgent({ state: { name } }: HasState): boolean {
  return name === "queued" || name === "working";
}

export function isFault(attempt: HasState & { isExcused?: boolean }): boolean {
  const { outcome, usesRetry = false } = endingOf(attempt) ?? {};
  return !attempt.isExcused && (usesRetry || FAULTS.some((fault) => fault === outcome));
}

/** Why it waits, or the evidence for how it ended. */
export function explanationOf(attempt: HasState): string | undefined {
  return isWaiting(attempt.state) ? attempt.state.reason : endingOf(attempt)?.detail;
}
