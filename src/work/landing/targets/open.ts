import type { Attempt } from "../../../model/attempt.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { Target } from "../target.ts";
import { LocalTarget } from "./local.ts";
import { ProposalTarget } from "./proposal.ts";
import { RemoteTarget } from "./remote.ts";

/** The target of a run with this route. */
export function openTarget(workspace: Workspace, { target, route }: Pick<Attempt, "target" | "route">): Target {
  return route && "remote" in route
    ? new RemoteTarget(workspace, target, route)
    : new LocalTarget(workspace, target, route);
}

/** Where this attempt's own work goes, within its run's target if there is a run. */
export function targetOf(workspace: Workspace, attempt: Attempt, shared = openTarget(workspace, attempt)): Target {
  const { id, route, proposal } = attempt;
  return proposal && route?.way === "task_pull_request" && shared instanceof RemoteTarget
    ? new ProposalTarget(workspace, shared, route.headRemote, id, proposal)
    : shared;
}
