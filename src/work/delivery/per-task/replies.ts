import type { Attempt } from "../../../model/attempt.ts";
import { landedAs, reportOf } from "../../../model/attempt-state.ts";
import type { Feedback, Round } from "../../../model/delivery.ts";
import { hasCode, messageOf } from "../../../model/errors.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { Shareable } from "../../../model/shareable.ts";
import { fenced, keepHead, printable } from "../../../model/text.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { withoutSecrets } from "../../../platform/secrets/secrets.ts";
import { attemptsAt, readAttempt, updateAttempt } from "../../../platform/store/attempts.ts";
import type { PullRequestState } from "../../../tracking/trackers/github/pull-request-reader.ts";
import { formatReply } from "../../../tracking/trackers/github/pull-request-replies.ts";
import type { PullRequests } from "../../../tracking/trackers/github/pull-requests.ts";
import { waitingWords } from "../../attempts/outcome-words.ts";
import { paragraphs } from "../../attempts/prompt.ts";
import { codeSpan } from "../pull-requests/wording.ts";
import { describeCost } from "./description.ts";
import type { PushedRound } from "./pushed-rounds.ts";

const LONGEST_ANSWER = 4000;
/** In place of a reply's keys. The round counts, and what it was for is still to be answered. */
const WAITS = "waits";

interface Answer<Item> {
  round: string;
  feedback: Item[];
  text(items: Item[]): string;
  isWait?: boolean;
}

type RoundAttempt = Attempt & { proposal: { round: Round } };

/** The attempts at the task whose fix is pushed, or that found none needed, and has yet to be told of. */
export function unanswered({ db }: Workspace, task: string): RoundAttempt[] {
  const isOwed = (attempt: Attempt): attempt is RoundAttempt => {
    const round = attempt.proposal?.round;
    return (
      round !== undefined &&
      !round.isAnswered &&
      attempt.turn !== undefined &&
      attempt.endedAt !== undefined &&
      landedAs(attempt) !== undefined
    );
  };
  return attemptsAt(db, task).filter(isOwed);
}

/** Replies for each round that is pushed, and for the last if it has come to wait for a person. */
export async function answerRounds(
  workspace: Workspace,
  pulls: PullRequests,
  task: string,
  pull: PullRequestState,
): Promise<void> {
  const { db } = workspace;
  for (const attempt of unanswered(workspace, task)) {
    const { url, feedback } = attempt.proposal.round;
    if (url === pull.url)
      await post(workspace, pulls, pull, { round: attempt.id, feedback, text: (items) => replyTo(attempt, items) });
    updateAttempt(db, attempt.id, { proposal: { round: { isAnswered: true } } });
  }

  const last = attemptsAt(db, task).findLast(({ role }) => role === "work");
  const [round, why] = [last?.proposal?.round, last && whyWaiting(last)];
  if (!last || !why || round?.url !== pull.url || round.isWaitTold) return;
  const text = paragraphs(
    "has pushed nothing for this, and waits for a person.",
    fenced(keepHead(printable(why), LONGEST_ANSWER)),
  );
  await post(workspace, pulls, pull, { round: last.id, feedback: round.feedback, text: () => text, isWait: true });
  updateAttempt(db, last.id, { proposal: { round: { isWaitTold: true } } });
}

/** Replies for a run in another clone that ended between its push and its reply. */
export async function answerForOthers(
  workspace: Workspace,
  pulls: PullRequests,
  pull: PullRequestState,
  pushed: PushedRound[],
): Promise<void> {
  const answered = new Set(pull.replies.flatMap(({ keys }) => keys));
  for (const { round, commit, keys } of pushed) {
    const feedback = keys
      .filter((key) => !answered.has(key))
      .map((key) => pull.comments.find((comment) => comment.key === key) ?? { key });
    if (feedback.length === 0 || readAttempt(workspace.db, round)) continue;
    const text = () => `pushed ${commit} in answer. The run that made it ended before it could say more.`;
    await post(workspace, pulls, pull, { round, feedback, text });
  }
}

/** Whether any of its rounds has come to wait for a person. That may be over. */
export function hasToldOfWait({ replies }: PullRequestState): boolean {
  return replies.some(({ keys }) => keys.includes(WAITS));
}

function whyWaiting({ state }: Attempt): Shareable | undefined {
  if (state.name === "awaiting") return waitingWords(state);
  const { status, message } = reportOf({ state }) ?? {};
  return status === "blocked" || status === "failed" ? message : undefined;
}

/**
 * Answers in each thread that a round was for, and once on the pull request for all else. Each reply names its round, so
 * one that is there already is not posted again.
 */
async function post<Item extends Pick<Feedback, "key" | "thread">>(
  workspace: Workspace,
  pulls: PullRequests,
  pull: PullRequestState,
  { round, feedback, text, isWait = false }: Answer<Item>,
): Promise<void> {
  const places = groupBy(feedback, ({ thread }) => thread);
  if (places.size === 0) places.set(undefined, []);
  for (const [thread, items] of places) {
    const isThere = pull.replies.some(
      (reply) => reply.round === round && reply.thread === thread && reply.keys.includes(WAITS) === isWait,
    );
    if (isThere || (thread !== undefined && !pull.threads.includes(thread))) continue;
    const keys = isWait ? [WAITS] : items.map(({ key }) => key);
    const reply = formatReply(await withoutSecrets(workspace.root, text(items)), round, keys);
    await pulls.reply(pull, thread, reply).catch((error) => {
      // The conversation may be locked.
      if (!hasCode(error, "refused", "unauthorised")) throw error;
      workspace.warn(`${pull.url} takes no reply. ${messageOf(error)}`);
    });
  }
}

/** Of the agent's words, only those that it gave on purpose. */
function replyTo(attempt: RoundAttempt, items: Feedback[]): string {
  const { head, whole } = attempt.proposal.round;
  const { said, check, target } = attempt;
  const commit = landedAs(attempt) ?? head;
  const subjects = items.flatMap(({ kind, from, thread }) =>
    thread ? [] : kind === "check" ? `the failed job ${codeSpan(from)}` : `what ${codeSpan(from)} said`,
  );
  const all = [...new Set([...(whole ? [`the conflict with ${codeSpan(target)}`] : []), ...subjects])];
  const about = all.length > 0 ? ` for ${all.join(" and ")}` : "";
  const words = Object.values(said?.resolutions ?? {}).join("\n") || said?.commitMessage;
  return paragraphs(
    commit === head ? `made no change${about}.` : `pushed ${commit}${about}${check ? ", which passed the check" : ""}.`,
    words && fenced(keepHead(printable(words).trim(), LONGEST_ANSWER)),
    describeCost([attempt]),
  );
}
