import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { git, tryGit } from "./git.ts";
import { gitDirOf, type Repository } from "./repository.ts";

/** One of the user's working trees. */
export interface UserCheckout {
  /** Undefined if git does not know where it is, as with a separate git directory. */
  path: string | undefined;
  gitDir: string;
  /** The full ref name; null when detached. */
  branch: string | null;
}

/**
 * The main checkout comes first. For a submodule, or with a separate git directory, git lists that directory in
 * place of it, so `known` gives folders that it may be.
 */
export async function listCheckouts(
  { checkout, commonDir }: Repository,
  known: string[] = [],
): Promise<UserCheckout[]> {
  const records = (await git(checkout, ["worktree", "list", "--porcelain", "-z"])).split("\0\0").filter(Boolean);
  const checkouts: UserCheckout[] = [];
  for (const [index, record] of records.entries()) {
    const lines = record.split("\0");
    const value = (key: string) => lines.find((line) => line.startsWith(`${key} `))?.slice(key.length + 1);
    const [listed = "", branch = null] = [value("worktree"), value("branch")];
    const gitDir = index === 0 ? commonDir : gitDirOf(listed);
    if (!gitDir || lines.includes("bare")) continue;
    checkouts.push({
      path: index === 0 ? await mainCheckout(commonDir, [listed, checkout, ...known]) : listed,
      gitDir,
      branch,
    });
  }
  return checkouts;
}

async function mainCheckout(commonDir: string, candidates: string[]): Promise<string | undefined> {
  const isMain = (path: string) => {
    const gitDir = gitDirOf(path);
    return gitDir !== undefined && realpathSync(gitDir) === realpathSync(commonDir);
  };
  const configured = async () => resolve(commonDir, (await tryGit(commonDir, ["config", "core.worktree"])).stdout);
  return candidates.find(isMain) ?? [await configured()].find(isMain);
}
