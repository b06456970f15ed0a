import { git, splitNul } from "../../../platform/git/git.ts";
import { UNLANDED_SUBJECT } from "../../../platform/worktrees/snapshot.ts";
import type { Worktree } from "../../../platform/worktrees/worktree.ts";
import { applyWork } from "../../landing/merging/apply-work.ts";

/** The markers that `carryOver` can leave, as against any that a project's own files show. */
const OUR_MARKERS = `^(<{7} HEAD$|>{7} [0-9a-f]+ \\(${UNLANDED_SUBJECT})`;

export interface Carried {
  /** Files with conflict markers for the agent to resolve. */
  conflicts: string[];
  /** Files whose markers the last attempt did not resolve. They are as the target has them, for a fresh start. */
  startedOver: string[];
}

/** Puts earlier work into the worktree as uncommitted changes, with the ignored files that were kept beside it. */
export async function carryOver(
  worktree: Worktree,
  { attempt, commit }: { attempt: string; commit: string },
  signal: AbortSignal,
): Promise<Carried> {
  const startedOver = await unresolvedIn(worktree.path, commit);
  const { conflicts } = await applyWork(worktree, commit, signal);
  for (const path of startedOver)
    await worktree.checkout.tryGit(["--literal-pathspecs", "checkout", "HEAD", "--", path]);
  worktree.restoreKept(attempt);
  return { conflicts: conflicts.filter((path) => !startedOver.includes(path)), startedOver };
}

/** The files to which this work adds our conflict markers. */
export async function unresolvedIn(cwd: string, commit: string): Promise<string[]> {
  return splitNul(await git(cwd, ["diff-tree", "-r", "-z", "--name-only", `-G${OUR_MARKERS}`, `${commit}^`, commit]));
}
