import type { Carried } from "./saved-work.ts";

/** The part of a prompt that tells of earlier work in the worktree. */
export function describeCarried({ conflicts, startedOver }: Carried): string {
  return [
    "## Earlier work",
    "The last attempt's changes are in your worktree, uncommitted. Go on from them, or undo what is wrong.",
    conflicts.length > 0 &&
      `They conflict with what has landed since. Resolve the conflict markers in: ${conflicts.join(", ")}.`,
    startedOver.length > 0 &&
      `Its changes to these files were left in conflict and have been dropped, so make them again: ${startedOver.join(", ")}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
