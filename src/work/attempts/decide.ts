import { type Attempt, checkFor, type Verdict } from "../../model/attempt.ts";
import { type Ending, explanationOf, holderOf, isWaiting, landedAs, reportOf } from "../../model/attempt-state.ts";
import { mergeBaseOf } from "../../model/delivery.ts";
import { CoppiceError } from "../../model/errors.ts";
import { suggestion } from "../../model/text.ts";
import { requireRecentGit } from "../../platform/git/version.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { readAttempt } from "../../platform/store/attempts.ts";
import { openTracker } from "../../tracking/trackers/open.ts";
import { openTarget } from "../landing/targets/open.ts";
import { currentWork, releaseSpentWork } from "./branches.ts";
import { adopt } from "./claim.ts";
import { deliverReport, settle } from "./conclude.ts";
import { landUnlessLanded } from "./land.ts";
import { clearUpAfter, recover } from "./recovery.ts";
import { openRun, type Run } from "./run.ts";
import { releaseTaken } from "./taken-worktree.ts";

export interface Decision {
  /** `land` passes no verdict, so what would hold the work still does. `report` only tells the tracker what it is owed. */
  verb: "accept" | "reject" | "land" | "report";
  message?: string | undefined;
  /** The commit that the person read. The verdict is refused if the work is now another. */
  commit?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** Checks and lands work that waits in review, or sends it back. No run need be alive. */
export async function decideOnWork(workspace: Workspace, { id, task }: Attempt, decision: Decision): Promise<Attempt> {
  const { verb, signal = new AbortController().signal } = decision;
  const settings = requireSettings(workspace.root);
  await requireRecentGit(workspace.root);
  if (verb === "accept") await requireSandbox(settings);
  await recover(workspace);
  const attempt = readAttempt(workspace.db, id);
  if (!attempt || attempt.endedAt)
    throw new CoppiceError("stale", `Someone has just decided on ${task}. See ${suggestion("show", task)}.`);
  if (holderOf(attempt)) throw busyError(task);

  const source = await openTracker(workspace, attempt.source);
  const [check, target] = [checkFor(attempt, settings.verify), openTarget(workspace, attempt)];
  const run = openRun({ ...source, workspace, settings, check, target, signal, emit() {} });
  try {
    const decided = await decideIn(run, attempt, decision);
    if (verb === "accept" || verb === "land") requireLanded(decided);
    else if (verb === "reject" && landedAs(decided))
      throw new CoppiceError("refused", `The work on ${task} has landed already.`);
    if (landedAs(decided) && mergeBaseOf(decided) !== undefined)
      workspace.warn(
        `${task} is done once it is merged. Run again with ${decided.proposal ? "--pr-per-task" : "--pr"} to see to its pull request.`,
      );
    return decided;
  } finally {
    await clearUpAfter(workspace, run.supervisor);
    await releaseSpentWork(workspace);
    await releaseTaken(workspace);
  }
}

async function decideIn(run: Run, attempt: Attempt, decision: Decision): Promise<Attempt> {
  const { workspace } = run;
  const isVerdict = decision.verb === "accept" || decision.verb === "reject";
  const verdict = isVerdict && isWaiting(attempt.state) ? await verdictOn(workspace, attempt, decision) : undefined;
  const rejection: Ending = { outcome: "rejected", detail: decision.message ?? "No reason was given." };
  // The verdict and the step that it starts are one change, so that a kill cannot leave rejected work to be landed.
  const active = workspace.db.transaction(() => {
    const taken = adopt(run, attempt, "checking");
    if (!taken) throw busyError(attempt.task);
    if (verdict) taken.update({ verdict });
    if (verdict?.accepted === false) settle(taken, rejection);
    return taken;
  });
  if (active.attempt.state.name === "checking") settle(active, await landUnlessLanded(active));
  await deliverReport(active);
  return active.attempt;
}

async function verdictOn(
  workspace: Workspace,
  attempt: Attempt,
  { verb, message = "", commit }: Decision,
): Promise<Verdict> {
  const tip = (await currentWork(workspace, attempt))?.tip;
  if (commit === undefined || tip?.startsWith(commit.toLowerCase()))
    return {
      accepted: verb === "accept",
      message,
      person: workspace.actor(),
      commit: tip,
      isPinned: commit !== undefined,
    };
  const now = tip?.slice(0, 10) ?? "no change";
  throw new CoppiceError(
    "stale",
    `The work on ${attempt.task} is now ${now}, not ${commit}. Read it with ${suggestion("log", attempt.task)}.`,
  );
}

function requireLanded(attempt: Attempt): void {
  if (landedAs(attempt)) return;
  const report = reportOf(attempt);
  const state = report
    ? attempt.by
      ? "and its work is kept."
      : `so it is ${report.status === "failed" ? "failed" : "open again"}, with its work kept.`
    : "and is still in review:";
  throw new CoppiceError("refused", `${attempt.task} did not land, ${state} ${explanationOf(attempt) ?? ""}`.trim());
}

function busyError(task: string): CoppiceError {
  return new CoppiceError("held", `A run is working on ${task}. Wait for it, or cancel the task.`);
}
