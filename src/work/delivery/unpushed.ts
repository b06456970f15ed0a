import { plural } from "../../model/text.ts";
import { git } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";

/** Work for a remote starts from what that has, which may not be what the user sees. */
export async function warnOfUnpushed({ repository, warn }: Workspace, ...published: string[]): Promise<void> {
  const count = Number(await git(repository.checkout, ["rev-list", "--count", "HEAD", "--not", ...published, "--"]));
  const name = published[0]?.replace("refs/remotes/", "");
  if (count > 0)
    warn(
      `The work starts from ${name}, without the ${plural(count, "commit")} that you have besides. None of yours is pushed.`,
    );
}
