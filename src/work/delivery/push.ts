import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import { chooseRemote } from "../../platform/git/remote.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import type { LiveGraph } from "../attempts/live-graph.ts";
import type { Run } from "../attempts/run.ts";
import { chooseTarget } from "../landing/preflight.ts";
import { RemoteTarget } from "../landing/targets/remote.ts";
import type { Delivery } from "../run/delivery.ts";
import { type RunOptions, runTasks } from "../run/start.ts";
import { Sharing } from "./claims/sharing.ts";
import { warnOfUnpushed } from "./unpushed.ts";

/** A run whose target is a remote's branch, which other clones may be landing on too. */
export async function runAndPush(workspace: Workspace, options: RunOptions): Promise<RunSummary> {
  const { name } = await chooseTarget(workspace, options.into);
  const remote = await chooseRemote(workspace.root, options.remote, name);
  if (remote === undefined)
    throw new CoppiceError("refused", '--push needs a remote. Add one with "git remote add origin URL".');
  const target = new RemoteTarget(workspace, name, { way: "push", remote });
  await target.refresh();
  await warnOfUnpushed(workspace, target.ref);

  async function open(run: Run, graph: LiveGraph): Promise<Delivery> {
    const sharing = new Sharing(run, target, target.remote, graph, options.watch === true);
    return {
      attend: (read) => sharing.keepUp(read),
      admit: (read, ready) => sharing.admit(read, ready),
      reserve: (group) => sharing.reserve(group, async () => ({})).catch(suggestPullRequest),
      close: () => sharing.close(),
      amend: (summary) => sharing.amend(summary),
    };
  }
  return runTasks(workspace, { ...options, delivery: { target, open } });
}

function suggestPullRequest(error: unknown): never {
  if (!hasCode(error, "refused")) throw error;
  throw new CoppiceError(
    "refused",
    `${messageOf(error)}\nIf you may not push there, use --pr-per-task, which can open pull requests from a fork.`,
  );
}
