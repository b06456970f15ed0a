import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Attempt, RunRecord } from "../../model/attempt.ts";
import { messageOf } from "../../model/errors.ts";
import { endAgent, identify, isAlive } from "../../platform/process/processes.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttempts, type Patch, updateAttempt } from "../../platform/store/attempts.ts";
import {
  forgetLanding,
  forgetProcess,
  landingsUnderWay,
  openRuns,
  processesOf,
  updateRun,
} from "../../platform/store/runs.ts";
import { removeRunFolder } from "../../platform/worktrees/run-folder.ts";
import { saveWork } from "../../platform/worktrees/saved-work.ts";
import { Worktree } from "../../platform/worktrees/worktree.ts";
import { repairLanding } from "../landing/repair.ts";
import { Target } from "../landing/target.ts";
import { endSessionsOf } from "../sessions/acp-host.ts";
import { landedReport } from "./conclude.ts";

/** Clears up after each run that has died. Returns how many there were. */
export async function recover(workspace: Workspace, settings: Settings): Promise<number> {
  const { db } = workspace;
  const findDead = () => openRuns(db).filter((run) => !isAlive(run.process));
  if (findDead().length === 0) return 0;
  // Taking a run over keeps others off it, and leaves it dead again if this process dies too.
  const dead = db.transaction(() => {
    const runs = findDead();
    for (const { id } of runs) updateRun(db, id, { process: identify(process.pid) });
    return runs;
  });
  for (const run of dead) await clearUpAfter(workspace, settings, run);
  return dead.length;
}

/**
 * Ends what the run started, saves its agents' work, parks its open attempts and removes its worktrees.
 * It needs no tracker: a parked attempt carries the report that its tracker is owed. Each step can be done twice.
 */
export async function clearUpAfter(workspace: Workspace, settings: Settings, run: RunRecord): Promise<void> {
  const { db, root } = workspace;
  await Promise.all(
    processesOf(db, run.id).map((leader) => endAgent(leader).then(() => forgetProcess(db, run.id, leader))),
  );
  for (const landing of landingsUnderWay(db).filter((landing) => landing.run === run.id)) {
    await repairLanding(root, landing);
    forgetLanding(db, landing);
  }
  for (const attempt of openAttempts(db).filter((attempt) => attempt.run === run.id)) {
    await endSessionsOf(workspace, attempt.id);
    updateAttempt(db, attempt.id, { ...(await settle(workspace, settings, attempt)), run: null, worktree: null });
  }
  await removeRunFolder(run.folder, root);
  updateRun(db, run.id, { endedAt: Date.now() });
}

async function settle(workspace: Workspace, settings: Settings, attempt: Attempt): Promise<Patch<Attempt>> {
  const { role, stage, outcome, target, waiting = [] } = attempt;
  if (outcome) return {};
  if (role === "review") return { outcome: "interrupted", endedAt: Date.now() };
  if (stage === "queued" || stage === "working") {
    const report = { status: "open", message: "The run was interrupted." } as const;
    return { outcome: "interrupted", report, ...(await salvage(workspace, settings, attempt)) };
  }
  const landed = await new Target(workspace, target).landingOf(attempt);
  if (!landed) return { detail: attempt.detail ?? "the run ended before it landed" };
  return { outcome: waiting.length > 0 ? "split" : "landed", landed, report: landedReport({ landed, target }) };
}

async function salvage(workspace: Workspace, settings: Settings, attempt: Attempt): Promise<Patch<Attempt>> {
  const { id, worktree: path, base, branch } = attempt;
  // Only this attempt's own git can have left a lock on its branch.
  if (branch) rmSync(join(workspace.repository.commonDir, "refs/heads", `${branch}.lock`), { force: true });
  if (!path || !base || !branch || !existsSync(path)) return {};
  const worktree = new Worktree(path, { root: workspace.root, settings, ledger: { started() {}, ended() {} } });
  try {
    return { ...(await saveWork(worktree, { base, branch, protect: [workspace.folder.path] })).work };
  } catch (error) {
    const detail = `The work could not be committed, so its files are in ${worktree.setAside(id)}. ${messageOf(error)}`;
    workspace.warn(detail);
    return { detail };
  }
}
