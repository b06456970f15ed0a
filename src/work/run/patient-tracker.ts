import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../model/errors.ts";
import type { Tracker } from "../../model/tracker.ts";

const TRIES = 6;

/** The same tracker, but a call that meets a passing outage is made again a few times. */
export function patiently(tracker: Tracker, firstWaitMs: number, signal: AbortSignal): Tracker {
  const insist = <T>(call: () => Promise<T>) => insisting(call, firstWaitMs, signal);
  return {
    getTaskTree: (root) => insist(() => tracker.getTaskTree(root)),
    getTask: (id) => insist(() => tracker.getTask(id)),
    setTaskStatus: (id, status, message, by) => insist(() => tracker.setTaskStatus(id, status, message, by)),
    setTaskData: (id, data) => insist(() => tracker.setTaskData(id, data)),
  };
}

export async function insisting<T>(call: () => Promise<T>, firstWaitMs: number, signal: AbortSignal): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!hasCode(error, "unavailable") || tries === TRIES || signal.aborted) throw error;
      await sleep(firstWaitMs * 2 ** (tries - 1), undefined, { signal }).catch(() => {});
    }
  }
}
