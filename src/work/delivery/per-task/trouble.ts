import { landedAs } from "../../../model/attempt-state.ts";
import type { Feedback, Round } from "../../../model/delivery.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { named, ownWords, type Shareable } from "../../../model/shareable.ts";
import { printable } from "../../../model/text.ts";
import { git, tryGit } from "../../../platform/git/git.ts";
import { attemptsAt } from "../../../platform/store/attempts.ts";
import { UNLANDED_SUBJECT } from "../../../platform/worktrees/snapshot.ts";
import { readJobLog } from "../../../tracking/trackers/github/job-log.ts";
import type { FailedJob, PullRequestState } from "../../../tracking/trackers/github/pull-request-reader.ts";
import { feedbackKey } from "../../../tracking/trackers/github/pull-request-replies.ts";
import type { Run } from "../../attempts/run.ts";
import type { Forge } from "../pull-requests/forge.ts";
import { type PushedRound, readPushedRounds } from "./pushed-rounds.ts";

const MOST_JOBS = 10;
const MOST_COMMENTS = 100;
/** How much of a log's end tells one failure from another. */
const TELLING_LINES = 60;

export interface Trouble {
  /** What an agent is to be given, if it is asked at all. */
  round: Round;
  /** There is something new in it. */
  isDue: boolean;
  /** Why no agent should be asked unless a person says so. */
  impasse: Shareable | undefined;
  /** The rounds on its branch. */
  pushed: PushedRound[];
}

/** Finds what an open pull request has met that has not been answered yet. */
export class TroubleFinder {
  readonly #run: Run;
  readonly #forge: Forge;
  readonly #mustBeCurrent: boolean;
  /** A job's log is read once. */
  readonly #failures = new Map<string, Feedback>();

  /** With `mustBeCurrent`, a branch that GitHub will not merge until it is up to date is brought up to date. */
  constructor(run: Run, forge: Forge, mustBeCurrent: boolean) {
    this.#run = run;
    this.#forge = forge;
    this.#mustBeCurrent = mustBeCurrent;
  }

  /** Whether it is worth fetching anything to find out. */
  mayHaveAny(task: string, pull: PullRequestState): boolean {
    const answered = this.#answeredOn(task, pull).keys;
    return pull.failedJobs.length > 0 || this.#needsBase(pull) || pull.comments.some(({ key }) => !answered.has(key));
  }

  /** Undefined if its branch is gone. A round that `isAskedFor` has every job that still fails, sent before or not. */
  async find(task: string, pull: PullRequestState, isAskedFor = false): Promise<Trouble | undefined> {
    const { url, headRefName, headRefOid } = pull;
    const head = await this.#forge.head.fetch(headRefName);
    if (!head) return undefined;
    // Just after a push, GitHub may still be telling of the commit before.
    const isCurrent = head === headRefOid;
    const pushed = await readPushedRounds(this.#run.workspace.root, this.#run.target.ref, head);
    const { keys, rounds } = this.#answeredOn(task, pull, pushed);
    const failures: Feedback[] = [];
    for (const job of isCurrent ? pull.failedJobs.slice(0, MOST_JOBS) : [])
      failures.push(await this.#failureOf(pull, job));
    const isNew = ({ key }: Feedback) => !keys.has(key);
    const jobs = isAskedFor ? failures : failures.filter(isNew);
    const feedback = [...jobs, ...pull.comments.filter(isNew)].slice(0, MOST_COMMENTS);
    const whole = isCurrent && this.#needsBase(pull) ? await this.#wholeChange(head) : undefined;

    const isDue = feedback.some(isNew) || whole !== undefined;
    const limit = this.#run.settings.pullRequestRounds;
    const impasse =
      isDue && rounds >= limit
        ? ownWords`Its pull request, ${named(url)}, needs more work, and has had ${rounds} of its ${limit} rounds. Reopen the task for one more.`
        : !isDue && failures[0]
          ? ownWords`The job ${named(failures[0].from)} fails on ${named(url)} as it did before the agent's answer, so that is not sent again.`
          : undefined;
    return { round: { url, head, feedback, ...(whole && { whole }) }, isDue, impasse, pushed };
  }

  #needsBase({ standing, isBehind, baseRefName }: PullRequestState): boolean {
    return baseRefName === this.#run.target.name && (standing === "conflict" || (isBehind && this.#mustBeCurrent));
  }

  /** The pull request's replies and commits tell any clone. This one also knows of its own, should a reply be deleted. */
  #answeredOn(
    task: string,
    { url, replies }: PullRequestState,
    pushed: PushedRound[] = [],
  ): { keys: Set<string>; rounds: number } {
    const own = attemptsAt(this.#run.workspace.db, task).flatMap((attempt) => {
      const round = attempt.proposal?.round;
      return round?.url === url && attempt.turn && landedAs(attempt)
        ? { round: attempt.id, keys: round.feedback.map(({ key }) => key) }
        : [];
    });
    const all = [...replies, ...pushed, ...own];
    return { keys: new Set(all.flatMap(({ keys }) => keys)), rounds: new Set(all.map(({ round }) => round)).size };
  }

  async #failureOf(pull: PullRequestState, job: FailedJob): Promise<Feedback> {
    const known = this.#failures.get(job.id);
    if (known) return known;
    const log = job.actionsId === undefined ? undefined : await readJobLog(this.#forge.repository, job.actionsId);
    const text = printable(log ?? job.summary).trim() || "It gave no reason.";
    // Times, durations, ids and ports differ from one run of a job to the next. With no log, only the commit tells two apart.
    const essence = text
      .split("\n")
      .slice(-TELLING_LINES)
      .join("\n")
      .replace(/\b[0-9a-f-]{7,}\b|\d+\.\d+|\d+ ?m?s\b|\d{4,}/gi, "#");
    const failure: Feedback = {
      key: feedbackKey(`${job.name} ${log === undefined ? pull.headRefOid : ""} ${essence}`),
      kind: "check",
      from: job.name,
      text,
    };
    this.#failures.set(job.id, failure);
    return failure;
  }

  /** Undefined if the branch has all of the base already. */
  async #wholeChange(head: string): Promise<string | undefined> {
    const { workspace, target } = this.#run;
    await target.refresh();
    const tip = await target.tip();
    const fork = (await tryGit(workspace.root, ["merge-base", tip, head])).stdout;
    if (!fork)
      throw new CoppiceError("git", `Merging ${target.name} into it takes more history. Run "git fetch --unshallow".`);
    return fork === tip
      ? undefined
      : git(workspace.root, ["commit-tree", "--no-gpg-sign", "-p", fork, "-m", UNLANDED_SUBJECT, `${head}^{tree}`]);
  }
}
