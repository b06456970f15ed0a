import { suggestion } from "../../../model/text.ts";
import type { Tracker } from "../../../model/tracker.ts";
import { requireSettings } from "../../../platform/project/settings.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { connectToGitHub } from "../github/connect.ts";
import { repositoriesOf } from "../github/remotes.ts";
import { GitHubIssues } from "../github/service.ts";
import { connectToLinear } from "../linear/connect.ts";
import { LinearIssues } from "../linear/service.ts";
import { Workflow } from "../linear/workflow.ts";
import type { Discussion, Issue } from "./service.ts";
import { HostedTracker } from "./tracker.ts";

export async function openHosted(
  { root, warn }: Workspace,
  format: "github" | "linear",
  { closesOnMerge, signal }: { closesOnMerge: boolean; signal: AbortSignal | undefined },
): Promise<Tracker & Pick<HostedTracker<Issue, Issue & Discussion>, "allow">> {
  const { backoff, poll, linearStates } = requireSettings(root);
  const patience = { backoffMs: backoff, signal, warn };
  const onWithheld = (id: string, outsiders: string[]) =>
    warn(
      `${id} has text by ${outsiders.join(" and ")}, without write access, so it waits. Next: ${suggestion("allow", id)}`,
    );
  // Only a run has a signal. One that watches prints no summary, so it says this as it goes.
  const options = { closesOnMerge, pollMs: poll, warn, onWithheld: signal && onWithheld };
  if (format === "linear") {
    return new HostedTracker(new LinearIssues(connectToLinear(patience), new Workflow(linearStates)), options);
  }
  const remotes = [...(await repositoriesOf(root)).values()];
  return new HostedTracker(new GitHubIssues(await connectToGitHub(patience), remotes, warn), options);
}
