import { landedAs } from "../../../model/attempt-state.ts";
import type { OpenPullRequest, TaskHold } from "../../../model/delivery.ts";
import { standingWith } from "../../../model/delivery.ts";
import { named, ownWords, type Shareable, saidOnPurpose } from "../../../model/shareable.ts";
import { isFinished } from "../../../model/task.ts";
import { keepHead } from "../../../model/text.ts";
import type { TaskBrief, Tracker } from "../../../model/tracker.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { attemptsAt, updateAttempt } from "../../../platform/store/attempts.ts";
import { forgetPullRequest, savePullRequest } from "../../../platform/store/pull-requests.ts";
import { PullRequestReader, type PullRequestState } from "../../../tracking/trackers/github/pull-request-reader.ts";
import { openTracker } from "../../../tracking/trackers/open.ts";
import { findBrief } from "../../attempts/active-attempt.ts";
import { isOvertaken } from "../../attempts/conclude.ts";
import { gitHubClient } from "./forge.ts";

const LONGEST_REASON = 1000;

/** Keeps what `report` and the board show of an open pull request. `hold` is one that they could not find out here. */
export function recordOpen(
  { db }: Workspace,
  source: string,
  tasks: string[],
  pull: PullRequestState,
  hold?: TaskHold,
): void {
  const { number, url, title, standing } = pull;
  savePullRequest(db, { number, url, title, tasks, source, standing: standingWith(standing, hold) });
}

/** The same for one whose tasks are not being looked at, so that a hold on them stands. */
export function recordStillOpen(
  workspace: Workspace,
  { source, tasks, standing }: OpenPullRequest,
  pull: PullRequestState,
): void {
  recordOpen(workspace, source, tasks, pull, standing === "held" ? standing : undefined);
}

/**
 * Finishes the tasks of a pull request that has been merged, or blocks those of one that was closed. Children come first in
 * `tasks`. A task's `base` says that it still waits for the merge, so that is cleared last, and this can be done again.
 * One that has been reopened since the merge is open again, and is not returned.
 */
export async function settleEnded(
  workspace: Workspace,
  tracker: Tracker,
  tasks: string[],
  pull: PullRequestState,
): Promise<TaskBrief[]> {
  const settled: TaskBrief[] = [];
  for (const id of tasks) {
    const brief = await findBrief({ tracker }, id);
    if (!brief?.data.base || brief.data.pullRequest !== pull.url) continue;
    await (pull.state === "MERGED" ? finish : block)(workspace, tracker, brief, pull).catch((error) => {
      if (!isOvertaken(error)) throw error;
    });
    await tracker.setTaskData(id, { base: "" });
    if (!isReopenedSince(brief, pull)) settled.push(brief);
  }
  forgetPullRequest(workspace.db, pull.url);
  return settled;
}

/** Brings what is known of these up to date, and settles those that have ended, whichever tracker their tasks are in. */
export async function lookAt(workspace: Workspace, known: OpenPullRequest[], signal?: AbortSignal): Promise<void> {
  const reader = new PullRequestReader(await gitHubClient(workspace, signal));
  for (const each of known) {
    const { url, source, tasks } = each;
    const pull = await reader.read(url);
    if (pull.state === "OPEN") recordStillOpen(workspace, each, pull);
    else
      await settleEnded(workspace, (await openTracker(workspace, source, undefined, { signal })).tracker, tasks, pull);
  }
}

export function closedWords({ url, lastComment }: PullRequestState): Shareable {
  const why = lastComment
    ? ownWords` ${named(lastComment.from)} said: ${saidOnPurpose(keepHead(lastComment.text, LONGEST_REASON))}`
    : ownWords``;
  return ownWords`Its pull request, ${named(url)}, was closed without being merged.${why}`;
}

async function finish({ db }: Workspace, tracker: Tracker, brief: TaskBrief, pull: PullRequestState): Promise<void> {
  const { id, status, data } = brief;
  const { url, baseRefName: branch, mergeCommit, headRefOid } = pull;
  const commit = mergeCommit ?? headRefOid;
  await tracker.setTaskData(id, { commit, branch });
  const last = attemptsAt(db, id).findLast(landedAs);
  if (last?.proposal) updateAttempt(db, last.id, { mergedAs: commit });
  if (isReopenedSince(brief, pull)) {
    if (status === "review")
      await tracker.setTaskStatus(id, "open", ownWords`It was reopened after ${named(url)} was merged.`);
    return;
  }
  if (status === "cancelled" || (status === "done" && data.part)) return;
  if (status === "blocked" || status === "failed" || data.part) await tracker.setTaskStatus(id, "open");
  if (!data.part)
    await tracker.setTaskStatus(
      id,
      "done",
      ownWords`Merged into ${named(branch)} as ${named(commit.slice(0, 10))}, by ${named(url)}.`,
    );
}

/** Whoever did that wants more than the merge brought. */
function isReopenedSince({ status, reopenedAt }: TaskBrief, { mergedAt }: PullRequestState): boolean {
  return !isFinished(status) && !!reopenedAt && !!mergedAt && Date.parse(reopenedAt) > Date.parse(mergedAt);
}

async function block(_: Workspace, tracker: Tracker, { id, status }: TaskBrief, pull: PullRequestState): Promise<void> {
  // It was finished by hand, so nothing is to wait for the work that was turned down.
  if (status === "done") await tracker.setTaskData(id, { commit: "" });
  if (!isFinished(status) && status !== "failed") await tracker.setTaskStatus(id, "blocked", closedWords(pull));
}
