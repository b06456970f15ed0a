import type { Merge } from "../../../model/merge.ts";
import type { Worktree } from "../../../platform/worktrees/worktree.ts";

export interface Applied {
  /** The files that are left for an agent, with the usual markers. */
  conflicts: string[];
  /** Files that git has merged, but with these names or lines in them twice. */
  doubled: { path: string; things: string[] }[];
  merged: Merge[];
}

/** Puts work on top of what the worktree holds, and merges what git cannot, where that is safe. */
export async function applyWork(worktree: Worktree, commit: string, signal: AbortSignal): Promise<Applied> {
  const overlaps = await worktree.apply(commit);
  if (overlaps.length === 0) return { conflicts: [], doubled: [], merged: [] };
  // The parsers are loaded only when two changes meet in a file.
  return (await import("./settle.ts")).settleOverlaps(worktree, overlaps, signal);
}

export function describeDoubled({ doubled }: Pick<Applied, "doubled">): string[] {
  return doubled.map(({ path, things }) => {
    const named = things.slice(0, 10).map((thing) => `"${thing.slice(0, 80)}"`);
    return `Together they have ${named.join(", ")} twice in ${path}. Keep one of each, or rename yours.`;
  });
}
