import { type Attempt, FAULTS, type Outcome, type StatusReport, totalUsage } from "../../model/attempt.ts";
import { hasCode } from "../../model/errors.ts";
import { keepTail, plural } from "../../model/text.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { type Assignment, type Ending, findBrief, isHeldForRun } from "./assignment.ts";
import { workOn } from "./claim.ts";
import type { Run } from "./run.ts";

/** Records how the attempt ended, and only then tells the tracker, so that a failure between the two loses nothing. */
export async function conclude(assignment: Assignment, ending: Ending): Promise<void> {
  const { run, attempt } = assignment;
  if ("parked" in ending) assignment.update({ stage: ending.parked, detail: ending.detail, run: null });
  else assignment.update({ ...ending, report: reportOn(run, { ...attempt, ...ending }) });
  run.emit({ type: "end", attempt: assignment.attempt });
  if (assignment.attempt.report) await deliverReport(assignment);
}

/** Ends the attempt once its tracker has heard. It never overrules what a person has done to a task meanwhile. */
export async function deliverReport(assignment: Assignment): Promise<void> {
  const { run, attempt } = assignment;
  const { tasks, waiting = [], landed, resolutions = {}, report = { status: "open" } } = attempt;
  for (const id of tasks) {
    const brief = await findBrief(run, id);
    const status = report.status === "done" && waiting.includes(id) ? "open" : report.status;
    if (!brief || !(isHeldForRun(brief) || (status === "done" && brief.status === "open"))) continue;
    if (landed || attempt.usage.costUsd !== undefined) await run.tracker.setTaskData(id, dataOf(run, attempt, id));
    const message = status !== report.status ? undefined : (landed && resolutions[id]) || report.message;
    await run.tracker
      .setTaskStatus(id, status, message)
      .catch((error) => (isOvertaken(error) ? undefined : Promise.reject(error)));
  }
  assignment.update({ endedAt: Date.now() });
}

/** Someone changed the task between our reading it and our writing. */
export function isOvertaken(error: unknown): boolean {
  return hasCode(error, "held", "invalid_transition", "not_found");
}

export function landedReport({ landed, target }: Pick<Attempt, "landed" | "target">): StatusReport {
  return { status: "done", message: `Landed on ${target} as ${landed?.slice(0, 10)}.` };
}

function reportOn(run: Run, attempt: Attempt & { outcome: Outcome }): StatusReport {
  const { outcome, landed, gaveUp, detail, verdict, branch, commit } = attempt;
  const message = detail && keepTail(detail, 2000);
  if (landed) return landedReport(attempt);
  if (outcome === "gave_up" && gaveUp) return gaveUp;
  if (outcome === "code_gone") return { status: "blocked", message };

  const earlier = workOn(run, attempt.task).filter(({ id }) => id !== attempt.id);
  // Whoever reopens a task gives it a fresh set of retries.
  const streak = [
    ...earlier.slice(earlier.findLastIndex(({ report }) => report && report.status !== "open") + 1),
    attempt,
  ];
  const faults = streak.filter(isFault).length;
  const rejections = streak.filter((each) => each.verdict?.accepted === false).length;
  const isSpent = isFault(attempt)
    ? faults > run.settings.retries
    : verdict?.accepted === false && rejections > run.settings.reviewRounds;
  if (!isSpent) return { status: "open", message };
  const kept = commit ? ` Its work is on the branch ${branch}.` : "";
  return { status: "failed", message: `Gave up after ${plural(streak.length, "attempt")}.${kept}\n${message}` };
}

function isFault({ outcome }: Attempt): boolean {
  return FAULTS.some((fault) => fault === outcome);
}

function dataOf({ workspace }: Run, { landed, target, verify }: Attempt, id: string): Record<string, string> {
  const { costUsd } = totalUsage(attemptsAt(workspace.db, id).map(({ usage }) => usage));
  return {
    ...(landed && { commit: landed, branch: target, checked: `${verify !== undefined}` }),
    ...(costUsd !== undefined && { costUsd: costUsd.toFixed(4) }),
  };
}
