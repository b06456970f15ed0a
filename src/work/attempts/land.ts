import { writeFileSync } from "node:fs";
import { checkLogPath } from "../../platform/project/attempt-files.ts";
import { commitMessage } from "../landing/message.ts";
import type { ActiveAttempt, Conclusion } from "./active-attempt.ts";
import { isAmended, takeWork } from "./branches.ts";
import { landedEnding } from "./conclude.ts";

/** How often a branch may move during the check before its work is left to wait. */
const MOST_AMENDMENTS = 5;

/** Takes the attempt's work through the merge queue, with whatever a person has added to its branch. */
export async function land(active: ActiveAttempt): Promise<Conclusion> {
  const { queue, settings, workspace, check } = active.run;
  active.enter("checking");
  active.update({ check: check ? { ...check, setting: check.setting ?? null } : null });

  for (let amendments = 0; amendments <= MOST_AMENDMENTS; amendments++) {
    active.attempt = await takeWork(workspace, active.attempt);
    const { attempt } = active;
    if (attempt.verdict?.isPinned && attempt.verdict.commit !== attempt.work?.tip)
      return { name: "awaiting", reason: "its branch has moved since it was accepted" };
    const result = await queue.land({
      work: attempt.work?.commit,
      message: commitMessage(attempt, settings.commitSubject),
      isWanted: async () => (await active.isWanted()) && !(await isAmended(workspace, attempt)),
      onChecked: ({ detail }) => writeFileSync(checkLogPath(workspace, attempt.id), `${detail}\n`),
    });
    if (result.outcome === "landed") return landedEnding(attempt, result.commit);
    if (result.outcome === "held") return { name: "held", reason: result.detail };
    if (result.outcome === "interrupted")
      return { name: "parked", next: "checking", reason: "the run ended before it was checked" };
    if (result.outcome !== "withdrawn") return { outcome: result.outcome, detail: result.detail };
    if (active.calledOff) return active.calledOff;
  }
  return { name: "parked", next: "checking", reason: "its branch keeps moving while the check runs" };
}

/** For work that has waited. Whoever had it last may have moved the target, and failed before recording that. */
export async function landUnlessLanded(active: ActiveAttempt): Promise<Conclusion> {
  const landed = await active.run.target.landingOf(active.attempt);
  return landed ? landedEnding(active.attempt, landed) : land(active);
}
