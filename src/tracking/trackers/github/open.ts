import type { Workspace } from "../../../platform/project/workspace.ts";
import type { Opened, Opening } from "../adapter.ts";
import { openHosted } from "../hosted/open.ts";
import { connectToGitHub } from "./connect.ts";
import { repositoriesOf } from "./remotes.ts";
import { GitHubIssues } from "./service.ts";

export function openGitHub(workspace: Workspace, opening: Opening): Promise<Opened> {
  return openHosted(workspace, "github", opening, async (patience) => {
    const remotes = [...(await repositoriesOf(workspace.root)).values()];
    return new GitHubIssues(await connectToGitHub(patience), remotes, workspace.warn);
  });
}
