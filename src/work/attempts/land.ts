import { writeFileSync } from "node:fs";
import type { Attempt } from "../../model/attempt.ts";
import type { Ending, WaitingState } from "../../model/attempt-state.ts";
import { gistOf } from "../../model/key-lines.ts";
import { checkLogPath } from "../../platform/project/attempt-files.ts";
import { recordMerges } from "../../platform/store/merges.ts";
import type { LandingResult } from "../landing/candidate.ts";
import { draftMessage } from "../landing/message.ts";
import type { ActiveAttempt, Conclusion } from "./active-attempt.ts";
import { isAmended, takeWork } from "./branches.ts";
import { landedEnding } from "./conclude.ts";
import { CHANGES_CHECKS } from "./outcome-words.ts";
import { assess, describeHeldWork, stillToShow } from "./scrutiny.ts";
import { rememberPass } from "./try-target.ts";

/** How often a branch may move during the check before its work is left to wait. */
const MOST_AMENDMENTS = 5;

const FORESTALLED: Ending = { outcome: "withdrawn", detail: "Someone else's work on the task got there first." };

/** Takes the attempt's work through the merge queue, with whatever a person has added to its branch. */
export async function land(active: ActiveAttempt): Promise<Conclusion> {
  const { run, target } = active;
  const { settings, workspace, check } = run;
  // A pull request's work is checked by itself, since it is merged by itself.
  const queue = active.attempt.proposal ? run.queueTo(target) : run.queue;
  active.enter("checking");
  active.update({ check: check ? { ...check, setting: check.setting ?? null } : null });

  for (let amendments = 0; amendments <= MOST_AMENDMENTS; amendments++) {
    active.attempt = await takeWork(workspace, active.attempt);
    const { attempt } = active;
    if (attempt.verdict?.isPinned && attempt.verdict.commit !== attempt.work?.tip)
      return { name: "awaiting", reason: "its branch has moved since it was accepted" };
    const round = attempt.proposal?.round;
    if (round && !round.whole && !attempt.work) return landedEnding(attempt, round.head);
    const assessment = await assess(active);
    if (assessment.forbidden.length > 0 && !attempt.verdict?.person)
      return { outcome: "forbidden", detail: assessment.forbidden.join("\n") };
    const result = await queue.land({
      ...stillToShow(attempt, assessment),
      task: attempt.task,
      work: attempt.work?.commit,
      paths: attempt.work?.paths ?? [],
      message: draftMessage(await withCleanMessage(workspace.root, attempt), settings.commitSubject),
      isWanted: async () =>
        (await active.isWanted()) && !(await isAmended(workspace, attempt)) && !(await target.isForestalled(attempt)),
      onStacked: (merged) => recordMerges(workspace.db, attempt.id, merged),
      onChecked: ({ detail }) => writeFileSync(checkLogPath(workspace, attempt.id), `${detail}\n`, { mode: 0o600 }),
      onFlaky: ({ detail }) => active.update({ flaky: gistOf(detail).join("\n") }),
    });
    const conclusion = await conclusionOf(active, result);
    if (conclusion) return conclusion;
  }
  return parked("its branch keeps moving while the check runs");
}

/** For work that has waited. Whoever had it last may have moved the target, and failed before recording that. */
export async function landUnlessLanded(active: ActiveAttempt): Promise<Conclusion> {
  const { target } = active;
  await target.refresh();
  const landed = await target.landingOf(active.attempt);
  return landed ? landedEnding(active.attempt, landed) : land(active);
}

/** Undefined if the work has changed, and must go through the queue again. */
async function conclusionOf(
  { run, attempt, calledOff, target }: ActiveAttempt,
  result: LandingResult,
): Promise<Conclusion | undefined> {
  const { health } = run;
  if (result.outcome !== "landed" && attempt.route && "remote" in attempt.route) {
    // A push that seemed to fail, or that outlived a killed run, may have gone through after all.
    const landed = await target.landingOf(attempt);
    if (landed) return landedEnding(attempt, landed);
  }
  switch (result.outcome) {
    case "landed":
      if (attempt.proposal) return landedEnding(attempt, (await target.landingOf(attempt)) ?? result.commit);
      health.passes();
      target.ownCommits.add(result.commit);
      if (result.checkedTree) rememberPass(run, result.checkedTree);
      return landedEnding(attempt, result.commit);
    case "held":
      return { name: "held", reason: result.detail };
    case "awaiting":
      return { name: "awaiting", reason: describeHeldWork(attempt, result.detail), cause: CHANGES_CHECKS };
    case "interrupted":
      return parked("the run ended before it was checked");
    case "withdrawn":
      return calledOff ?? ((await target.isForestalled(attempt)) ? FORESTALLED : undefined);
    case "stuck":
      health.stick(result.detail);
      return parked(result.detail);
    case "target_fails":
      // It is the pull request's own branch that fails, and mending that is the work.
      if (target.ref !== run.target.ref) return { outcome: "check_failed", detail: result.detail };
      health.fails(await target.tip(), result.detail);
      if (health.mayMend(attempt.task))
        return {
          outcome: "check_failed",
          detail: `${result.detail.trim()}\n\nThe check fails on ${target.name} too, without this work.`,
        };
      return parked(`the check fails on ${target.name} itself\n${result.detail}`);
    default:
      return { outcome: result.outcome, detail: result.detail };
  }
}

/** The agent's own commit message never passed through its channel, and an earlier release kept resolutions as they came. */
async function withCleanMessage(root: string, attempt: Attempt): Promise<Attempt> {
  const { commitMessage, resolutions = {} } = attempt.said ?? {};
  const texts = [commitMessage ?? [], Object.values(resolutions)].flat();
  if (texts.length === 0) return attempt;
  const remove = await (await import("../../platform/secrets/secrets.ts")).secretRemover(root, texts);
  const cleaned = Object.entries(resolutions).map(([id, text]) => [id, remove(text)]);
  return {
    ...attempt,
    said: { commitMessage: commitMessage && remove(commitMessage), resolutions: Object.fromEntries(cleaned) },
  };
}

function parked(reason: string): WaitingState {
  return { name: "parked", next: "checking", reason };
}
