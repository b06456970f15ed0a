import { messageOf } from "../model/errors.ts";
import type { Workspace } from "../platform/project/workspace.ts";
import { knownPullRequests } from "../platform/store/pull-requests.ts";

/** Finds out what has become of the pull requests that are known here. Without GitHub, the command goes on. */
export async function lookAtPullRequests(workspace: Workspace, signal?: AbortSignal): Promise<void> {
  const known = knownPullRequests(workspace.db);
  if (known.length === 0) return;
  const { lookAt } = await import("../work/delivery/pull-requests/endings.ts");
  await lookAt(workspace, known, signal).catch((error) =>
    workspace.warn(`Open pull requests could not be looked at. ${messageOf(error)}`),
  );
}
