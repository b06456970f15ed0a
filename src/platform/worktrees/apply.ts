import { CoppiceError } from "../../model/errors.ts";
import { fromStandardInput, splitNul } from "../git/git.ts";
import type { Worktree } from "./worktree.ts";

/** Puts a commit's changes on top of what is in the worktree. Returns the files in conflict, which have the usual markers. */
export async function applyCommit(worktree: Worktree, commit: string): Promise<string[]> {
  const { checkout } = worktree;
  const picked = await worktree.merge(["cherry-pick", "--no-commit", commit]);
  const unmerged = picked.ok ? [] : splitNul(await checkout.git(["ls-files", "-z", "--unmerged"]));
  const conflicts = [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
  if (!picked.ok && conflicts.length === 0) throw new CoppiceError("git", `Cannot apply ${commit}: ${picked.stderr}`);
  if (conflicts.length > 0) await checkout.git(fromStandardInput("reset", "--quiet"), { input: conflicts.join("\0") });
  return conflicts;
}
