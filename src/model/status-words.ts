import type { Status } from "./task.ts";
import { foldWord } from "./vocabulary.ts";

/** Words that people give their own statuses. The first that fits decides. */
const STATUS_GUESSES: [RegExp, Status][] = [
  [/^(not|un|in)(started|done|finished|resolved|complete)|^ready(?!for(review|qa|test))/, "open"],
  [
    /cancel|won.?t|willnot|abandon|obsolete|duplicate|tombstone|delete|drop|skip|supersede|invalid|recycled/,
    "cancelled",
  ],
  [/review|test|verif(y|ication)|qa$|approval/, "review"],
  [/done|complete|close|finish|resolve|fixed|shipped|released|merged|deployed|archived/, "done"],
  [/block|hold|defer|wait|pause|postpone|later|someday|icebox|pinned|escalate|reject/, "blocked"],
  [/progress|doing|active|start|wip|working|hooked|running|develop/, "in_progress"],
  [/fail/, "failed"],
];

export function guessStatus(word: string): Status | undefined {
  return STATUS_GUESSES.find(([pattern]) => pattern.test(foldWord(word)))?.[1];
}
