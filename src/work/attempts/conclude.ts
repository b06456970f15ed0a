import { type Attempt, NATIVE } from "../../model/attempt.ts";
import {
  type Ending,
  endingOf,
  isFault,
  isWaiting,
  landedAs,
  type StatusReport,
  type WaitingState,
} from "../../model/attempt-state.ts";
import { destinationOf, mergeBaseOf } from "../../model/delivery.ts";
import { hasCode, messageOf } from "../../model/errors.ts";
import { type Question, writeQuestion } from "../../model/question.ts";
import { named, ownWords, type Shareable, saidOnPurpose } from "../../model/shareable.ts";
import type { TaskBrief } from "../../model/tracker.ts";
import { totalUsage } from "../../model/usage.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { isHostedId } from "../../tracking/trackers/source.ts";
import { type ActiveAttempt, type Conclusion, findBrief, isHeldForRun } from "./active-attempt.ts";
import { workOn } from "./claim.ts";
import { givingUpWords, waitingWords, wordsFor } from "./outcome-words.ts";
import { isRejectedByAgent, sinceReopened } from "./retries.ts";
import type { Run } from "./run.ts";

/** After this many, the trouble is not passing, and a person must look. */
const MOST_ERRORS = 3;

/** Records how the attempt left the run. `deliverReport` comes after, so that a failure between the two loses nothing. */
export function settle(active: ActiveAttempt, conclusion: Conclusion): void {
  const { run, attempt } = active;
  const isOver = "outcome" in conclusion;
  active.move(
    isOver
      ? { name: "reporting", run: run.id, ending: conclusion, report: reportOn(run, attempt, conclusion) }
      : conclusion,
  );
  run.emit({ type: "end", attempt: active.attempt });
  if (!isOver) run.onLeave?.(active.attempt);
}

/** Ends an attempt that is reporting, once its tracker has heard. It never overrules what a person has done meanwhile. */
export async function deliverReport(active: ActiveAttempt): Promise<void> {
  const { run, attempt } = active;
  const { state, tasks, waiting = [], said: { resolutions = {} } = {} } = attempt;
  if (isWaiting(state)) return tellWhyWaiting(active, state);
  if (state.name !== "reporting") return;
  const { ending, report } = state;
  for (const id of tasks) {
    const brief = await findBrief(run, id);
    // Part of a task that has a pull request of its own must be merged before the rest can go on.
    const status = ending.outcome === "split" && ending.landed && waiting.includes(id) ? "open" : report.status;
    if (!brief || !(isHeldForRun(brief) || (status === "done" && brief.status === "open"))) continue;
    if (ending.landed || attempt.usage.costUsd !== undefined)
      await run.tracker.setTaskData(id, dataOf(run, attempt, brief));
    const resolution = ending.landed && resolutions[id];
    const message = status !== report.status ? undefined : resolution ? saidOnPurpose(resolution) : report.message;
    const words = message && (await fitToSend(run, message));
    // Of a section's tasks, one carries the question and holds up the others.
    const asks = report.isQuestion && words && id === tasks[0];
    const told = asks
      ? run.tracker.ask(id, words, `agent:${attempt.turn?.agent}`)
      : run.tracker.setTaskStatus(
          id,
          report.isQuestion ? "open" : status,
          report.isQuestion ? undefined : words,
          report.by,
        );
    await told.catch((error) => (isOvertaken(error) ? undefined : Promise.reject(error)));
  }
  active.move({ name: "ended", ending, report });
  run.onLeave?.(active.attempt);
}

/** Only this clone has the attempt, so people and runs elsewhere have nothing but the tracker to go by. */
async function tellWhyWaiting({ run, attempt }: ActiveAttempt, state: WaitingState): Promise<void> {
  if (!isHostedId(run.source) || run.signal.aborted) return;
  try {
    for (const id of attempt.tasks)
      if (state.name === "awaiting") await run.tracker.holdForVerdict?.(id, waitingWords(state));
      else if ((await findBrief(run, id))?.status === "review")
        await run.tracker.setTaskStatus(id, "review", waitingWords(state));
  } catch (error) {
    if (!isOvertaken(error))
      run.workspace.warn(`The tracker has not heard why ${attempt.task} waits. ${messageOf(error)}`);
  }
}

/** Coppice's own store is on this machine, and `sync` cleans what leaves it. Another tracker has it at once. */
async function fitToSend({ source, workspace }: Run, message: Shareable): Promise<Shareable> {
  if (source === NATIVE) return message;
  return (await import("../../platform/secrets/secrets.ts")).withoutSecrets(workspace.root, message);
}

/** Someone changed the task between our reading it and our writing. */
export function isOvertaken(error: unknown): boolean {
  return hasCode(error, "held", "invalid_transition", "not_found");
}

export function landedEnding({ waiting = [], proposal }: Attempt, landed: string): Ending {
  return { outcome: proposal ? "proposed" : waiting.length > 0 ? "split" : "landed", landed };
}

export function askedEnding({ text }: Question): Ending {
  return { outcome: "asked", detail: text };
}

export function askedReport(question: Question): StatusReport {
  return { status: "blocked", message: writeQuestion(question), isQuestion: true };
}

/** Work that goes by a pull request leaves its task in review, until that is merged. */
export function landedReport(attempt: Attempt, landed: string): StatusReport {
  const { verdict, by } = attempt;
  const message = ownWords`Landed on ${named(destinationOf(attempt))} as ${named(landed.slice(0, 10))}.`;
  return { status: mergeBaseOf(attempt) === undefined ? "done" : "review", message, by: verdict?.person ?? by };
}

function reportOn(run: Run, attempt: Attempt, ending: Ending): StatusReport {
  const { outcome, landed } = ending;
  const { said, verdict } = attempt;
  const message = wordsFor(attempt, ending);
  if (landed) return landedReport(attempt, landed);
  if (outcome === "asked" && said?.question) return askedReport(said.question);
  if (outcome === "gave_up") return said?.gaveUp ?? { status: "blocked", message };
  if (outcome === "code_gone") return { status: "blocked", message };
  if (outcome === "rejected" && verdict?.person) return { status: "open", message, by: verdict.person };

  // What a person began is not handed to an agent unasked.
  if (attempt.by !== undefined) return { status: "blocked", message };
  const ended: Attempt = { ...attempt, state: { name: "ended", ending } };
  const earlier = workOn(run, attempt.task).filter(({ id }) => id !== attempt.id);
  const streak = [...sinceReopened(earlier), ended];
  const count = (test: (attempt: Attempt) => boolean) => (test(ended) ? streak.filter(test).length : 0);
  if (count((each) => endingOf(each)?.outcome === "error") >= MOST_ERRORS) return { status: "blocked", message };
  const rejections = count(isRejectedByAgent);
  if (count(isFault) <= run.settings.retries && rejections <= run.settings.reviewRounds)
    return { status: "open", message };
  return { status: "failed", message: givingUpWords(attempt, streak.length, message) };
}

function dataOf({ workspace }: Run, attempt: Attempt, { id, data }: TaskBrief): Record<string, string> {
  const { target, proposal, check, waiting = [] } = attempt;
  // An answer with no change has checked nothing, and the head may be a person's.
  const landed = landedAs(attempt) === proposal?.round?.head ? undefined : landedAs(attempt);
  const { costUsd } = totalUsage(attemptsAt(workspace.db, id).map(({ usage }) => usage));
  const isPart = waiting.includes(id);
  const delivery = {
    base: (proposal || !isPart ? mergeBaseOf(attempt) : undefined) ?? "",
    pullRequest: proposal?.round?.url ?? "",
    part: proposal?.round ? (data.part ?? "") : proposal && isPart ? "true" : "",
  };
  // A key is emptied only where an earlier landing set it.
  const changed = Object.entries(delivery).filter(([key, value]) => value !== (data[key] ?? ""));
  return {
    ...(landed && {
      commit: landed,
      branch: proposal?.branch ?? target,
      checked: `${check !== undefined}`,
      ...Object.fromEntries(changed),
    }),
    ...(costUsd !== undefined && { costUsd: costUsd.toFixed(4) }),
  };
}
