import type { Attempt } from "../../model/attempt.ts";
import type { Round } from "../../model/delivery.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Kind } from "../../model/task.ts";
import { keepHead, oneLine, printable } from "../../model/text.ts";

export const TASK_TRAILER = "Coppice-Task";
export const ATTEMPT_TRAILER = "Coppice-Attempt";
/** The key of something on a pull request that the commit answers. */
export const ANSWERS_TRAILER = "Coppice-Answers";

/** Work that leaves its task unfinished must not carry the trailer from which a fresh clone takes it to be done. */
const PARTIAL_TRAILER = "Coppice-Part-Of";

/** What a commit is to say, before it is fitted to the repository's convention. */
export interface MessageDraft {
  kind: Kind;
  subject: string;
  /** The user's `commitSubject` made the subject, so it stands unless a hook refuses it. */
  isPrescribed: boolean;
  body: string;
  trailers: string[];
}

export const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\(([^)]*)\))?!?: \S/;

/** The agent's own message comes first: that of its commit, or a resolution that is plainly meant as one. */
export function draftMessage(attempt: Attempt, subjectTemplate: string | undefined): MessageDraft {
  const {
    id,
    task,
    title,
    kind = "task",
    tasks,
    waiting = [],
    said: { resolutions = {}, commitMessage } = {},
  } = attempt;
  const resolution = printable(Object.values(resolutions).join("\n")).trim();
  const own = commitMessage ? printable(commitMessage) : CONVENTIONAL.test(resolution) ? resolution : undefined;
  const [ownSubject, ...ownBody] = own?.split("\n") ?? [];
  const prescribed = subjectTemplate?.replace(/\{(title|id)\}/g, (_, key) => (key === "id" ? task : title));
  const body =
    (prescribed === undefined && own ? ownBody.join("\n").trim() : "") ||
    (own === resolution && prescribed === undefined ? "" : resolution);
  const trailers = tasks.map(
    (member) =>
      `${waiting.includes(member) || attempt.proposal?.round ? PARTIAL_TRAILER : TASK_TRAILER}: ${oneLine(member)}`,
  );
  return {
    kind,
    subject: oneLine(prescribed ?? ownSubject ?? (attempt.proposal?.round ? `Revise: ${title}` : title)).slice(
      0,
      LIMITS.titleCharacters,
    ),
    isPrescribed: prescribed !== undefined,
    body: keepHead(body, 4000).trim(),
    trailers: [...trailers, ...answerTrailers(attempt.proposal?.round), `${ATTEMPT_TRAILER}: ${id}`],
  };
}

/** They reach the remote with the fix, so no kill can leave it pushed and its feedback looking new. */
export function answerTrailers(round: Round | undefined): string[] {
  return round?.feedback.map(({ key }) => `${ANSWERS_TRAILER}: ${key}`) ?? [];
}

export function renderMessageDraft({ subject, body, trailers }: MessageDraft): string {
  return `${[defused(subject), defused(body), trailers.join("\n")].filter(Boolean).join("\n\n")}\n`;
}

/** Untrusted text must not pass for one of our trailers, or for the line at which git stops looking for them. */
function defused(text: string): string {
  return text.replace(/^(?=coppice-[\w-]+\s*:|---|# -+ >8)/gim, "> ");
}
