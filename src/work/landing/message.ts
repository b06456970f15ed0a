import type { Attempt } from "../../model/attempt.ts";
import { keepHead, oneLine, printable } from "../../model/text.ts";

export const TASK_TRAILER = "Coppice-Task";
export const ATTEMPT_TRAILER = "Coppice-Attempt";

/** Work that leaves its task unfinished must not carry the trailer from which a fresh clone takes it to be done. */
const PARTIAL_TRAILER = "Coppice-Part-Of";

export function commitMessage(attempt: Attempt, subjectTemplate: string): string {
  const { id, task, title, tasks, waiting = [], said: { resolutions = {} } = {} } = attempt;
  const subject = subjectTemplate.replace(/\{(title|id)\}/g, (_, key) => (key === "id" ? task : title));
  const body = keepHead(printable(Object.values(resolutions).join("\n")), 4000).trim();
  const trailers = tasks.map(
    (member) => `${waiting.includes(member) ? PARTIAL_TRAILER : TASK_TRAILER}: ${oneLine(member)}`,
  );
  const paragraphs = [defused(oneLine(subject)), defused(body), [...trailers, `${ATTEMPT_TRAILER}: ${id}`].join("\n")];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

/** Untrusted text must not pass for one of our trailers, or for the line at which git stops looking for them. */
function defused(text: string): string {
  return text.replace(/^(?=coppice-[\w-]+\s*:|---|# -+ >8)/gim, "> ");
}
