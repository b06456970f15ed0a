import type { RunSummary } from "../../../model/run-summary.ts";
import { retry } from "../../../platform/process/retry.ts";
import { requireSettings } from "../../../platform/project/settings.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { LiveGraph } from "../../attempts/live-graph.ts";
import type { Run } from "../../attempts/run.ts";
import { chooseTarget } from "../../landing/preflight.ts";
import { RemoteTarget } from "../../landing/targets/remote.ts";
import type { Delivery } from "../../run/delivery.ts";
import { throughOutage } from "../../run/patient-tracker.ts";
import { openChosen } from "../../run/source.ts";
import { type RunOptions, runTasks } from "../../run/start.ts";
import { Sharing } from "../claims/sharing.ts";
import { chooseBase, openForgeOrUpstream } from "../pull-requests/forge.ts";
import { warnOfUnpushed } from "../unpushed.ts";
import { TaskDelivery } from "./delivery.ts";

/** A run that opens a pull request for each task, and sees it through. */
export async function runForTaskPullRequests(workspace: Workspace, options: RunOptions): Promise<RunSummary> {
  const { into, signal, watch = false, autoMerge = false } = options;
  const { backoff } = requireSettings(workspace.root);
  const { source } = await openChosen(workspace, options, signal);
  const forge = await openForgeOrUpstream(workspace, source.root ?? source.source, options);
  const base = into ?? (await chooseBase(workspace, forge, await forge.pulls.defaultBranch()));
  await chooseTarget(workspace, base);
  const target = new RemoteTarget(workspace, base, {
    way: "task_pull_request",
    remote: forge.remote.name,
    headRemote: forge.head.name,
  });
  await target.refresh();
  await warnOfUnpushed(workspace, target.ref);

  async function open(run: Run, graph: LiveGraph): Promise<Delivery> {
    const delivery = new TaskDelivery(run, forge, new Sharing(run, target, forge.head, graph, watch), autoMerge);
    await retry(async () => delivery.takeStock(await graph.fresh()), throughOutage(backoff / 10, signal));
    return delivery;
  }
  return runTasks(workspace, { ...options, delivery: { target, open } });
}
