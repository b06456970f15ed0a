import { type Attempt, type Check, checkFor } from "../../model/attempt.ts";
import { usualCheck } from "../../platform/worktrees/setup/usual-check.ts";

/** For what a person lands after an attempt: the check that it had, or else the setting, or else the project's usual one. */
export function checkAfter(root: string, attempt: Attempt | undefined, setting: string | undefined): Check | undefined {
  const known = attempt && checkFor(attempt, setting);
  if (known) return known;
  const command = setting ?? usualCheck(root);
  return command === undefined ? undefined : { command, setting };
}
