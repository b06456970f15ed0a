import type { Attempt } from "../../../model/attempt.ts";
import { explanationOf, isWaiting, landedAs, type Outcome } from "../../../model/attempt-state.ts";
import { gistOf } from "../../../model/key-lines.ts";
import { oneLine } from "../../../model/text.ts";
import type { Style } from "../output.ts";

const OUTCOMES: Record<Outcome, [words: string, style: Style]> = {
  landed: ["landed", "green"],
  proposed: ["pushed", "green"],
  split: ["waits", "yellow"],
  reviewed: ["reviewed", "magenta"],
  rejected: ["rejected", "yellow"],
  agent_failed: ["agent failed", "red"],
  timed_out: ["timed out", "red"],
  no_change: ["no change", "red"],
  conflict: ["conflict", "yellow"],
  hook_failed: ["hook failed", "red"],
  check_failed: ["check failed", "red"],
  forbidden: ["forbidden", "red"],
  gave_up: ["gave up", "red"],
  asked: ["asks", "magenta"],
  told: ["has a note", "yellow"],
  code_gone: ["code gone", "red"],
  edited: ["edited", "yellow"],
  withdrawn: ["withdrawn", "dim"],
  interrupted: ["interrupted", "dim"],
  rate_limited: ["rate limited", "yellow"],
  unavailable: ["unavailable", "red"],
  error: ["error", "red"],
};

/** Where the attempt stands, in a word or two. */
export function standing({ state }: Attempt): [words: string, style: Style] {
  if ("ending" in state) return OUTCOMES[state.ending.outcome];
  return isWaiting(state) ? ["not landed", "magenta"] : [state.name, "cyan"];
}

/** The gist of how it ended. */
export function gist(attempt: Attempt): string {
  const [first = "", line] = gistOf(explanationOf(attempt) ?? "", 1);
  const isBareStatus = /exited with status \d+\.$/.test(first);
  return landedAs(attempt)?.slice(0, 10) ?? oneLine(isBareStatus && line ? line : first).slice(0, 200);
}
