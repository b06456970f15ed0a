import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { openTracker } from "../../tracking/trackers/open.ts";
import { clearUpAfter, recover } from "../attempts/recovery.ts";
import { openRun } from "../attempts/run.ts";
import { tryTarget } from "../attempts/try-target.ts";
import { chooseTarget, uncommittedScripts, unreadSettings } from "../landing/preflight.ts";
import type { TrialStep } from "../landing/trial.ts";
import { type RunOptions, settingsForRun } from "./start.ts";

export interface TrialReport {
  /** Whether a run could land work. */
  ok: boolean;
  steps: TrialStep[];
}

/** Does what a run does before it starts an agent, and reports each step. It changes nothing of the user's. */
export async function checkTarget(
  workspace: Workspace,
  options: Pick<RunOptions, "into" | "settings" | "signal">,
): Promise<TrialReport> {
  const { settings, check } = settingsForRun(workspace.root, options);
  const target = await chooseTarget(workspace, options.into);
  await requireSandbox(settings);
  const tip = await target.tip();
  await recover(workspace);
  const source = await openTracker(workspace);
  const run = openRun({ ...source, workspace, settings, check, target, signal: options.signal, emit() {} });
  try {
    for (const warning of [
      ...unreadSettings(workspace),
      ...(await uncommittedScripts(workspace, target, settings, undefined)),
    ])
      workspace.warn(warning);
    const steps = await tryTarget(run, tip, false);
    return { ok: steps.every(({ ok }) => ok), steps };
  } finally {
    await clearUpAfter(workspace, run.supervisor);
  }
}
