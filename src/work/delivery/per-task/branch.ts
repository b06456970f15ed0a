import { createHash } from "node:crypto";
import { PULL_REQUEST_FOLDERS } from "../../../model/delivery.ts";
import { CoppiceError } from "../../../model/errors.ts";
import type { PullRequest, PullRequests } from "../../../tracking/trackers/github/pull-requests.ts";
import { slugOf } from "../pull-requests/wording.ts";

const MOST_PULL_REQUESTS = 100;

export interface TaskBranch {
  /** The one with an open pull request, or else the first that has had none. */
  branch: string;
  open: PullRequest | undefined;
  /** The task's last pull request to be merged or closed. */
  ended: PullRequest | undefined;
}

/** It is the same in every clone, so GitHub alone can say how far a task has got. The digest keeps like ids apart. */
export function firstBranchOf(task: string): string {
  return `${PULL_REQUEST_FOLDERS.task}${slugOf(task).slice(-60)}-${createHash("sha256").update(task).digest("hex").slice(0, 6)}`;
}

export function isBranchOf(task: string, branch: string | undefined): branch is string {
  return branch?.replace(/\.\d+$/, "") === firstBranchOf(task);
}

/** A task that is done again gets a new branch, since nothing is pushed by force. */
export async function findTaskBranch(pulls: PullRequests, task: string): Promise<TaskBranch> {
  let ended: PullRequest | undefined;
  for (let count = 1; count <= MOST_PULL_REQUESTS; count++) {
    const branch = `${firstBranchOf(task)}${count > 1 ? `.${count}` : ""}`;
    const record = await pulls.of(branch);
    if (record.open || !record.ended) return { branch, open: record.open, ended };
    ended = record.ended;
  }
  throw new CoppiceError(
    "limit_exceeded",
    `${task} has had ${MOST_PULL_REQUESTS} pull requests, which is the limit. Make a new task of it.`,
  );
}
