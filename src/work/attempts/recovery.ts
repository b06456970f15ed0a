import { type Attempt, branchFor, workRef } from "../../model/attempt.ts";
import { type AttemptState, type Ending, holderOf } from "../../model/attempt-state.ts";
import { ownWords } from "../../model/shareable.ts";
import { resolveRef } from "../../platform/git/repository.ts";
import { deadSupervisors, isSupervising } from "../../platform/process/liveness.ts";
import { Supervisor, windUp } from "../../platform/process/supervisor.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { moveAttempt, openAttempts, readAttempt, updateAttempt } from "../../platform/store/attempts.ts";
import { forgetLanding, landingsUnderWay, openRuns, readRun, updateRun } from "../../platform/store/runs.ts";
import { removeWorktrees } from "../../platform/worktrees/worktrees.ts";
import { removeLandingLocks, restoreCheckout } from "../landing/repair.ts";
import { targetOf } from "../landing/targets/open.ts";
import { endSessionsOf } from "../sessions/acp-host.ts";
import { workIn } from "./branches.ts";
import { askedEnding, askedReport, landedEnding, landedReport } from "./conclude.ts";
import { removeRevivedWorktrees } from "./local/worker-pool.ts";

/** Clears up after each run, planner, session or worker that has died. Returns how many runs there were. */
export async function recover(workspace: Workspace): Promise<number> {
  const { db, stateDir } = workspace;
  const runs = openRuns(db)
    .map(({ id }) => id)
    .filter((id) => !isSupervising(stateDir, id));
  let count = 0;
  for (const id of new Set([...runs, ...deadSupervisors(stateDir)])) {
    // Taking it over keeps others off it, and leaves it dead again if this process dies too.
    const supervisor = Supervisor.takeOver(stateDir, id);
    if (!supervisor) continue;
    if (openRuns(db).some((run) => run.id === id)) {
      count++;
      updateRun(db, id, { wasKilled: true });
    }
    await clearUpAfter(workspace, supervisor);
  }
  return count;
}

/**
 * Ends what a run started, saves its agents' work, lets go of its attempts and removes its worktrees.
 * It needs no tracker: an attempt carries the report that its tracker is owed. Each step can be done twice.
 */
export function clearUpAfter(workspace: Workspace, supervisor: Supervisor): Promise<void> {
  const { db, root, repository } = workspace;
  const { id: run } = supervisor;
  return windUp(supervisor, async () => {
    for (const landing of landingsUnderWay(db).filter((landing) => landing.run === run)) {
      removeLandingLocks(repository, landing);
      await restoreCheckout(supervisor, landing);
      forgetLanding(db, landing);
    }
    const held = () => openAttempts(db).filter((attempt) => holderOf(attempt) === run);
    for (const { id } of held()) await endSessionsOf(workspace, id);
    for (const rescued of await removeWorktrees(root, supervisor)) {
      if ("problem" in rescued) workspace.warn(rescued.problem);
      else if (rescued.kept && readAttempt(db, rescued.attempt))
        updateAttempt(db, rescued.attempt, { kept: rescued.kept });
    }
    await removeRevivedWorktrees(supervisor);
    for (const attempt of held()) {
      await recordSavedWork(workspace, attempt);
      moveAttempt(db, attempt, await stateWithoutRun(workspace, attempt));
    }
    if (!readRun(db, run)?.endedAt) updateRun(db, run, { endedAt: Date.now() });
  });
}

/** Work is put at its ref before it is recorded, so the ref knows of some that the record does not. */
export async function recordSavedWork({ db, root, repository }: Workspace, attempt: Attempt): Promise<void> {
  const commit = attempt.work ? undefined : await resolveRef(repository, workRef(attempt.id));
  if (commit) updateAttempt(db, attempt.id, { work: await workIn(root, commit, branchFor(attempt)) });
}

async function stateWithoutRun(workspace: Workspace, attempt: Attempt): Promise<AttemptState> {
  const { state, role, said } = attempt;
  const ending: Ending = { outcome: "interrupted" };
  if (state.name === "reporting") return { ...state, run: undefined };
  if (role === "review") return { name: "ended", ending };
  if (state.name === "working" && said?.question)
    return { name: "reporting", ending: askedEnding(said.question), report: askedReport(said.question) };
  if (state.name !== "reviewing" && state.name !== "checking")
    return { name: "reporting", ending, report: { status: "open", message: ownWords`The run was interrupted.` } };

  const landed = await targetOf(workspace, attempt).landingOf(attempt);
  if (!landed) return { name: "parked", next: state.name, reason: "the run ended before it landed" };
  return { name: "reporting", ending: landedEnding(attempt, landed), report: landedReport(attempt, landed) };
}
