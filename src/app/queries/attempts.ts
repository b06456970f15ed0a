import type { Attempt } from "../../model/attempt.ts";
import { type AttemptState, holderOf, isWaiting } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import { gistOf } from "../../model/key-lines.ts";
import { printable } from "../../model/text.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import { readCheckOutput } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readAttempt } from "../../platform/store/attempts.ts";
import { readDiff } from "./diff.ts";

const MOST_LINES = 15;

/** An attempt without its longer texts. */
export interface AttemptSummary extends Omit<Attempt, "said" | "work" | "kept"> {
  /** A run that is alive has it. */
  live: boolean;
}

export interface AttemptEvidence extends Attempt, Pick<AttemptSummary, "live"> {
  /** What a verdict on `diff` names. */
  tip: string | undefined;
  /** Has all that `diff` shows, as one change. */
  commit: string | undefined;
  diff: string | null;
  checkOutput: string | null;
  /** Why it waits, with only the lines of output that matter. */
  gist: string | undefined;
}

export async function evidenceOf(workspace: Workspace, id: string): Promise<AttemptEvidence> {
  const attempt = requireAttempt(workspace, id);
  const checkOutput = readCheckOutput(workspace, id);
  const { tip, commit, diff } = await readDiff(workspace, attempt);
  return {
    ...attempt,
    state: withDetail(attempt.state, printable),
    live: isLive(workspace, attempt),
    tip,
    commit,
    diff,
    gist: isWaiting(attempt.state) ? gistOf(attempt.state.reason, MOST_LINES).join("\n") : undefined,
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
  if (isWaiting(state)) return { ...state, reason: shown(state.reason) ?? "" };
  return "ending" in state && state.ending.detail
    ? { ...state, ending: { ...state.ending, detail: shown(state.ending.detail) } }
    : state;
}
