import { setTimeout as sleep } from "node:timers/promises";
import type { Attempt } from "../../model/attempt.ts";
import { holderOf, reportOf, type WaitingState } from "../../model/attempt-state.ts";
import { attemptsAt, moveAttempt, readAttempt, updateAttempt } from "../../platform/store/attempts.ts";
import { findBrief } from "./active-attempt.ts";
import { isOvertaken } from "./conclude.ts";
import { REFUNDED } from "./outcome-words.ts";
import type { Run } from "./run.ts";

export const CUT_SHORT: WaitingState = { name: "parked", next: "reviewing", reason: "its review was cut short" };

const SETTLING = { polls: 1200, pollMs: 50 };

/** Takes back what was held against these attempts, and whatever became of their tasks because of it. */
export async function refund(run: Run, attempts: string[]): Promise<void> {
  const { db } = run.workspace;
  for (const { id, role, task, number } of attempts.map((id) => updateAttempt(db, id, { isExcused: true }))) {
    if (role === "work") await reopenIfFailed(run, await settled(run, id));
    else
      reviewAgain(
        run,
        attemptsAt(db, task).find((each) => each.role === "work" && each.number === number),
      );
  }
}

/** Its turn may have ended only a moment ago. */
async function settled({ workspace: { db } }: Run, id: string): Promise<Attempt | undefined> {
  for (let polls = 0; ; polls++) {
    const attempt = readAttempt(db, id);
    if (!attempt || !holderOf(attempt) || polls === SETTLING.polls) return attempt;
    await sleep(SETTLING.pollMs);
  }
}

async function reopenIfFailed(run: Run, attempt: Attempt | undefined): Promise<void> {
  if (!attempt || reportOf(attempt)?.status !== "failed") return;
  const { state } = attempt;
  // Its tracker has yet to hear that it failed.
  if (state.name === "reporting")
    moveAttempt(run.workspace.db, attempt, { ...state, report: { status: "open", message: REFUNDED } });
  for (const id of attempt.tasks) {
    if ((await findBrief(run, id))?.status !== "failed") continue;
    await run.tracker
      .setTaskStatus(id, "open", REFUNDED)
      .catch((error) => (isOvertaken(error) ? undefined : Promise.reject(error)));
  }
}

/** Work waits for a person once its reviewer has failed too often. */
function reviewAgain({ workspace }: Run, work: Attempt | undefined): void {
  if (work?.state.name === "awaiting" && !work.verdict) moveAttempt(workspace.db, work, CUT_SHORT);
}
