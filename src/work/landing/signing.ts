import { type GitResult, git, tryGit } from "../../platform/git/git.ts";

export async function wantsSignatures(root: string): Promise<boolean> {
  return (await tryGit(root, ["config", "--type=bool", "commit.gpgsign"])).stdout === "true";
}

/** Makes the same commit again with the user's signature, and prints its id. Their key is out of the sandbox's reach, so no hook runs. */
export async function sign(root: string, commit: string): Promise<GitResult> {
  const format = ["%T", "%P", "%an", "%ae", "%ad", "%B"].join("%x00");
  const shown = await git(root, ["rev-list", "-1", "--no-commit-header", "--date=raw", `--format=${format}`, commit]);
  const [tree = "", parents = "", name = "", email = "", date = "", message] = shown.split("\0");
  return tryGit(root, ["commit-tree", "-S", ...parents.split(" ").flatMap((parent) => ["-p", parent]), tree], {
    input: message,
    env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date },
    timeoutMs: 120_000,
  });
}
