import type { Workspace } from "../../../platform/project/workspace.ts";
import type { Opened, Opening } from "../adapter.ts";
import { openHosted } from "../hosted/open.ts";
import { connectToLinear } from "./connect.ts";
import { LinearIssues } from "./service.ts";
import { Workflow } from "./workflow.ts";

export function openLinear(workspace: Workspace, opening: Opening): Promise<Opened> {
  return openHosted(
    workspace,
    "linear",
    opening,
    async (patience, { linearStates }) => new LinearIssues(connectToLinear(patience), new Workflow(linearStates)),
  );
}
