import { landedAs } from "../../../model/attempt-state.ts";
import { hasCode, messageOf } from "../../../model/errors.ts";
import { attemptsAt } from "../../../platform/store/attempts.ts";
import type { PullRequestState } from "../../../tracking/trackers/github/pull-request-reader.ts";
import type { PullRequests } from "../../../tracking/trackers/github/pull-requests.ts";
import type { Run } from "../../attempts/run.ts";
import { noteChecked, notedOn } from "./checked-note.ts";

/** Just after a push, a repository with CI looks like one without. */
const POLLS_FOR_CI_TO_BEGIN = 2;

/** Asks GitHub to merge pull requests, once for each head that a run has checked. */
export class Merging {
  readonly #run: Run;
  readonly #pulls: PullRequests;

  constructor(run: Run, pulls: PullRequests) {
    this.#run = run;
    this.#pulls = pulls;
  }

  /** Returns whether it has asked. */
  async askIfDue(task: string, pull: PullRequestState): Promise<boolean> {
    const { workspace, settings, tracker } = this.#run;
    const { standing, headRefOid, url } = pull;
    if (!["checking", "needs_review", "mergeable"].includes(standing)) return false;
    const { commit, mergeAsked } = (await tracker.getTask(task)).data;
    const noted = notedOn(pull);
    const isChecked = commit === headRefOid || noted !== undefined;
    if (!isChecked)
      workspace.warn(`${url} has commits that no run is known to have checked, so merging it is left to you.`);
    // Whoever turned auto-merge off, or whatever threw it out of the queue, had a reason.
    if (!isChecked || mergeAsked === headRefOid || noted?.isAsked) return false;

    const pushedAt = attemptsAt(workspace.db, task).find((each) => landedAs(each) === headRefOid)?.endedAt ?? 0;
    const hasSettled = pull.hasChecks || Date.now() >= pushedAt + POLLS_FOR_CI_TO_BEGIN * settings.poll;
    const isClear = pull.canMergeNow && standing === "mergeable" && hasSettled;
    // Auto-merge is refused for what could be merged already.
    const way = isClear
      ? pull.hasQueue
        ? "queue"
        : "now"
      : pull.canAutoMerge && !pull.canMergeNow
        ? "auto"
        : undefined;
    if (!way) return false;
    try {
      await this.#pulls.merge(pull, way);
    } catch (error) {
      if (!hasCode(error, "refused", "unauthorised")) throw error;
      workspace.warn(`${url} could not be set to merge. ${messageOf(error)}`);
      return false;
    }
    await tracker.setTaskData(task, { mergeAsked: headRefOid });
    if (way !== "now") await noteChecked(this.#run, this.#pulls, task, pull);
    return true;
  }
}
