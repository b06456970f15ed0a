import type { Tracker } from "../../../model/tracker.ts";
import { requireSettings } from "../../../platform/project/settings.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { connectToGitHub } from "../github/connect.ts";
import { repositoriesOf } from "../github/remotes.ts";
import { GitHubIssues } from "../github/service.ts";
import { connectToLinear } from "../linear/connect.ts";
import { LinearIssues } from "../linear/service.ts";
import { Workflow } from "../linear/workflow.ts";
import { HostedTracker } from "./tracker.ts";

export async function openHosted(
  { root, warn }: Workspace,
  format: "github" | "linear",
  { closesOnMerge, signal }: { closesOnMerge: boolean; signal: AbortSignal | undefined },
): Promise<Tracker> {
  const { backoff, poll, linearStates } = requireSettings(root);
  const patience = { backoffMs: backoff, signal, warn };
  const options = { closesOnMerge, pollMs: poll, warn };
  if (format === "linear") {
    return new HostedTracker(new LinearIssues(connectToLinear(patience), new Workflow(linearStates)), options);
  }
  const remotes = [...(await repositoriesOf(root)).values()];
  return new HostedTracker(new GitHubIssues(await connectToGitHub(patience), remotes), options);
}
