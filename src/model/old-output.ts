import { RUN_ACTOR } from "./attempt.ts";
import { ownWords, type Shareable } from "./shareable.ts";

/*
 * The first release wrote the evidence for a failed attempt into the task's history, after a sentence of its own. Such
 * entries stay whole in the clone that has them. They are known by that sentence, so every clone cuts them alike.
 */

const GAVE_UP = /^Gave up after \d+ attempts?\.( Its work is on the branch \S+)?\n/;

const OPENINGS: [RegExp, Shareable][] = [
  [/^The check `[\s\S]*` (exited with|was) /, ownWords`The work failed its check.`],
  [/^`git commit` (exited with|was) /, ownWords`A commit hook refused the work.`],
  [/^The set-up command `/, ownWords`The set-up command failed.`],
  [/^The command (exited with|was) /, ownWords`The agent's turn failed.`],
  [
    /^The agent (failed:|could not start:|is still rate limited|exited with|was (killed|stopped|cancelled))/,
    ownWords`The agent's turn failed.`,
  ],
  [
    /^The agent (ran out of|reached its limit|refused the task|cancelled its|kept stopping|stopped \().*\n/,
    ownWords`The agent's turn failed.`,
  ],
  [/^The work could not be committed, so/, ownWords`The work could not be committed.`],
  [/^(\[\d+ earlier characters cut\]\n|.* cannot go on\. )/, ownWords`The attempt did not land.`],
];

/** What a run reported, less any output. */
export function withoutOldOutput(message: string): string {
  const [count = ""] = GAVE_UP.exec(message) ?? [];
  const cause = message.slice(count.length);
  return count + (OPENINGS.find(([opening]) => opening.test(cause))?.[1] ?? cause);
}

/** An entry's message, less any output. An agent's reason for giving up is recorded in the run's name too, and stays. */
export function messageWithoutOldOutput({ actor, event }: { actor: string; event: string }, message: string): string {
  const isEvidence = event === "release" || event === "reject" || (event === "fail" && GAVE_UP.test(message));
  return actor === RUN_ACTOR && isEvidence ? withoutOldOutput(message) : message;
}
