import { hasCode } from "../../model/errors.ts";
import type { Tracker } from "../../model/tracker.ts";
import { type RetryPolicy, retry } from "../../platform/process/retry.ts";

const TRIES = 6;

/** The same tracker, but a call that meets a passing outage is made again a few times. */
export function patiently(tracker: Tracker, firstWaitMs: number, signal: AbortSignal): Tracker {
  const insist = <T>(call: () => Promise<T>) => retry(call, throughOutage(firstWaitMs, signal));
  return {
    getTaskTree: (root) => insist(() => tracker.getTaskTree(root)),
    getTask: (id) => insist(() => tracker.getTask(id)),
    setTaskStatus: (id, status, message, by) => insist(() => tracker.setTaskStatus(id, status, message, by)),
    takeBack: (id, why) => insist(async () => tracker.takeBack?.(id, why)),
    holdForVerdict: (id, why) => insist(async () => tracker.holdForVerdict?.(id, why)),
    ask: (id, question, by) => insist(() => tracker.ask(id, question, by)),
    addNote: (id, text) => tracker.addNote(id, text),
    setTaskData: (id, data) => insist(() => tracker.setTaskData(id, data)),
  };
}

export function throughOutage(firstWaitMs: number, signal: AbortSignal): RetryPolicy {
  return { tries: TRIES, firstWaitMs, signal, shouldRetry: (error) => hasCode(error, "unavailable") };
}
