import { ownWords } from "../../model/shareable.ts";
import type { TaskTree, Tracker } from "../../model/tracker.ts";

export const ANSWERED = ownWords`Its question has been answered.`;
const LOOKS_A_POLL = 5;

/** For a run on a hosted tracker: reads its trees, having first reopened each task whose question someone has replied to. */
export function reopeningAnswered(tracker: Tracker, pollMs: number): Tracker["getTaskTree"] {
  /** A comment need not change an issue's date, so each blocked issue is looked at in turn. */
  const lookedAt = new Map<string, number>();
  return async (root): Promise<TaskTree> => {
    const tree = await tracker.getTaskTree(root);
    const blocked = tree.tasks.filter(({ status, external }) => status === "blocked" && !external);
    const restMs = pollMs * Math.ceil(blocked.length / LOOKS_A_POLL);
    let hasReopened = false;
    for (const { id } of blocked.filter(({ id }) => Date.now() >= (lookedAt.get(id) ?? 0) + restMs)) {
      lookedAt.set(id, Date.now());
      // Through an outage the tree stands as it is, and the reply keeps.
      if (!(await tracker.getTask(id).catch(() => undefined))?.isAnswered) continue;
      await tracker.setTaskStatus(id, "open", ANSWERED);
      hasReopened = true;
    }
    return hasReopened ? tracker.getTaskTree(root) : tree;
  };
}
