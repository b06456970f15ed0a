import type { Attempt } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openTracker } from "../../tracking/trackers/open.ts";
import { Target } from "../landing/target.ts";
import { pruneBranches } from "./branches.ts";
import { adopt } from "./claim.ts";
import { conclude, deliverReport } from "./conclude.ts";
import { landParked } from "./land.ts";
import { clearUpAfter, recover } from "./recovery.ts";
import { openRun } from "./run.ts";

export interface Decision {
  verb: "accept" | "reject";
  message?: string | undefined;
  signal?: AbortSignal;
}

/** Checks and lands work that a run has left in review, or sends it back. No run need be alive. */
export async function decideOnWork(workspace: Workspace, waiting: Attempt, decision: Decision): Promise<Attempt> {
  const { verb, message, signal = new AbortController().signal } = decision;
  const saved = requireSettings(workspace.root);
  const settings = { ...saved, verify: waiting.verify ?? saved.verify };
  await recover(workspace, settings);
  const source = await openTracker(workspace, waiting.source);
  const run = openRun({
    ...source,
    workspace,
    settings,
    target: new Target(workspace, waiting.target),
    signal,
    emit() {},
  });
  try {
    const assignment = adopt(run, waiting);
    if (!assignment)
      throw new CoppiceError("held", `A run is working on ${waiting.task}. Wait for it, or cancel the task.`);
    if (assignment.attempt.report) await deliverReport(assignment);
    else if (verb === "reject")
      await conclude(assignment, { outcome: "rejected", detail: message ?? "No reason was given." });
    else await conclude(assignment, await landParked(assignment));
    if (verb === "accept") requireLanded(assignment.attempt);
    else if (assignment.attempt.landed)
      throw new CoppiceError("refused", `The work on ${waiting.task} has landed already.`);
    return assignment.attempt;
  } finally {
    await clearUpAfter(workspace, settings, run.record);
    await pruneBranches(workspace);
  }
}

function requireLanded({ task, landed, outcome, detail, report }: Attempt): void {
  if (landed) return;
  const state = outcome
    ? `so it is ${report?.status === "failed" ? "failed" : "open again"}, with its work kept.`
    : "and is still in review:";
  throw new CoppiceError("refused", `${task} did not land, ${state} ${detail ?? ""}`.trim());
}
