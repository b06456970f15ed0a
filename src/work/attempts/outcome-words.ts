import type { Attempt } from "../../model/attempt.ts";
import type { Ending, Outcome, WaitingState } from "../../model/attempt-state.ts";
import { named, ownWords, type Shareable, saidOnPurpose } from "../../model/shareable.ts";

/** Even the check's command is left out: one given as a flag is not in the repository, and may hold a password. */
const WORDS: Record<Outcome, Shareable> = {
  landed: ownWords`Its work has landed.`,
  proposed: ownWords`Its work waits to be merged.`,
  split: ownWords`It now waits for other tasks.`,
  reviewed: ownWords`Its work was reviewed.`,
  rejected: ownWords`No reason was given.`,
  agent_failed: ownWords`The agent's turn failed.`,
  timed_out: ownWords`The agent's turn ran out of time.`,
  no_change: ownWords`The agent changed nothing, and did not say that no change is needed.`,
  conflict: ownWords`The work conflicts with changes that reached the target first.`,
  hook_failed: ownWords`A commit hook refused the work.`,
  check_failed: ownWords`The work failed its check.`,
  forbidden: ownWords`The work adds a key, a .env file or a very large file.`,
  gave_up: ownWords`The agent did not finish.`,
  asked: ownWords`The agent has a question.`,
  told: ownWords`A note came too late for its agent, so it goes round again.`,
  code_gone: ownWords`The code that it is anchored to is gone. Anchor it anew, or cancel it.`,
  edited: ownWords`The task was edited while its agent worked.`,
  withdrawn: ownWords`The task was taken from the run.`,
  interrupted: ownWords`The run was interrupted.`,
  rate_limited: ownWords`The agent was rate limited.`,
  unavailable: ownWords`The agent could not be set up or started.`,
  error: ownWords`Something went wrong around the agent.`,
};

export const REFUNDED = ownWords`Its agent failed in the same way at other tasks, so the fault was not this task's.`;

/** How an attempt ended, for its tracker. The ending's `detail` has no part in it. */
export function wordsFor({ verdict }: Attempt, { outcome, words }: Ending): Shareable {
  if (outcome === "rejected" && verdict?.message) return saidOnPurpose(verdict.message);
  return words ?? WORDS[outcome];
}

export function givingUpWords({ work }: Attempt, attempts: number, cause: Shareable): Shareable {
  const count = attempts === 1 ? ownWords`1 attempt` : ownWords`${attempts} attempts`;
  const kept = work?.branch ? ownWords` Its work is on the branch ${named(work.branch)}.` : ownWords``;
  return ownWords`Gave up after ${count}.${kept}\n${cause}`;
}

export const CHANGES_CHECKS = ownWords`it changes the tests or how work is checked`;

/** Why finished work has not landed, for its tracker. */
export function waitingWords(state: WaitingState): Shareable {
  const redo = ownWords`To have it done again, set the task back to open: on GitHub, remove the issue's label coppice:review.`;
  return state.name === "awaiting"
    ? ownWords`Its work waits for a person, since ${state.cause ?? ownWords`it needs a review`}.\nAccept or reject it in the clone that ran it. ${redo}`
    : ownWords`Its work could not land yet. The clone that ran it says why, and lands it when it can.\n${redo}`;
}
