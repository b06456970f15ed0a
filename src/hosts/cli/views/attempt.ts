import type { Attempt, Outcome, Usage } from "../../../model/attempt.ts";
import { oneLine } from "../../../model/text.ts";
import type { Style } from "../output.ts";

const OUTCOMES: Record<Outcome, [words: string, style: Style]> = {
  landed: ["landed", "green"],
  split: ["waits", "yellow"],
  reviewed: ["reviewed", "magenta"],
  rejected: ["rejected", "yellow"],
  agent_failed: ["agent failed", "red"],
  timed_out: ["timed out", "red"],
  no_change: ["no change", "red"],
  conflict: ["conflict", "yellow"],
  hook_failed: ["hook failed", "red"],
  check_failed: ["check failed", "red"],
  gave_up: ["gave up", "red"],
  code_gone: ["code gone", "red"],
  edited: ["edited", "yellow"],
  withdrawn: ["withdrawn", "dim"],
  interrupted: ["interrupted", "dim"],
  rate_limited: ["rate limited", "yellow"],
  unavailable: ["unavailable", "red"],
};

/** Where the attempt stands, in a word or two. */
export function standing({ outcome, stage, run }: Attempt): [words: string, style: Style] {
  return outcome ? OUTCOMES[outcome] : run ? [stage, "cyan"] : ["not landed", "magenta"];
}

/** The gist of how it ended. */
export function gist({ landed, detail = "" }: Attempt): string {
  return landed?.slice(0, 10) ?? oneLine(detail.split("\n", 1)[0] ?? "").slice(0, 200);
}

export function describeUsage({ inputTokens, outputTokens, costUsd }: Usage): string {
  const count = (tokens = 0) => tokens.toLocaleString("en");
  const tokens =
    (inputTokens ?? outputTokens) !== undefined && `${count(inputTokens)} tokens in, ${count(outputTokens)} out`;
  return [tokens, costUsd !== undefined && `$${costUsd.toFixed(costUsd < 1 ? 4 : 2)}`].filter(Boolean).join(", ");
}
