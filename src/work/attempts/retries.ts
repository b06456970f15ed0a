import type { Attempt } from "../../model/attempt.ts";
import { endingOf, reportOf } from "../../model/attempt-state.ts";

/** Losing a race to land is no fault. Past this many, a task is not just unlucky. */
const FREE_CONFLICTS = 10;

/** Whoever reopens a task gives it a fresh set of retries. These are the attempts since then. */
export function sinceReopened(earlier: Attempt[]): Attempt[] {
  return earlier.slice(earlier.findLastIndex((attempt) => (reportOf(attempt)?.status ?? "open") !== "open") + 1);
}

export function hasUsedFreeConflicts(earlier: Attempt[]): boolean {
  return sinceReopened(earlier).filter((attempt) => endingOf(attempt)?.outcome === "conflict").length >= FREE_CONFLICTS;
}
