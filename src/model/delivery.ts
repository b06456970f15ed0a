/** How work reaches its target, where that is not simply a branch of this clone. */
export type DeliveryRoute =
  /** `--push`: the target is that remote's branch. */
  | { way: "push"; remote: string }
  /** `--pr`: the target is a branch of this clone, which goes into `base` as one pull request. */
  | { way: "run_pull_request"; base: string }
  /** `--pr-per-task`: the target is that remote's branch, and each task has a branch on `headRemote` to be merged into it. */
  | { way: "task_pull_request"; remote: string; headRemote: string };

/** Where one task's work is offered as a pull request. */
export interface Proposal {
  branch: string;
  /** Present once the pull request is open. */
  round?: Round;
  /** The task's last pull request, if that was closed unmerged, with what collaborators wrote there. */
  closed?: { url: string; feedback: Feedback[] };
}

/** One answer to what an open pull request has met. */
export interface Round {
  url: string;
  /** The branch's tip when it began. */
  head: string;
  /** Present when the base is to be merged in: all of the branch's change as one commit, to be put on top of that. */
  whole?: string;
  feedback: Feedback[];
  /** The replies are on the pull request. */
  isAnswered?: boolean;
  /** The pull request has been told that it waits for a person. */
  isWaitTold?: boolean;
}

/** A failed CI job, or what a collaborator has said. Its text is untrusted. */
export interface Feedback {
  /** The same wherever it is read, so that it is answered only once. */
  key: string;
  kind: "check" | "comment";
  /** The job's name, or the person's. */
  from: string;
  text: string;
  /** For a comment on a line: its thread, and the file and line. */
  thread?: string;
  place?: string;
}

/** A pull request as a run last saw it. */
export interface OpenPullRequest {
  number: number;
  url: string;
  title: string;
  tasks: string[];
  /** Where those tasks are kept. */
  source: string;
  standing: PullRequestStanding;
}

export type PullRequestStanding = keyof typeof STANDING_WORDS;

/** Why a pull request is not ready, whatever GitHub says: its task waits for a person, or has gone back to an agent. */
export type TaskHold = Extract<PullRequestStanding, "held" | "changes_requested">;

/** Each completes "The pull request …". */
export const STANDING_WORDS = {
  draft: "is a draft",
  conflict: "conflicts with its base",
  failing: "fails its checks",
  changes_requested: "needs changes",
  held: "waits for a person to see to its task",
  checking: "is being checked",
  merging: "is set to merge",
  needs_review: "waits for a review",
  mergeable: "waits to be merged",
} as const;

/** A hold replaces only a standing that would suggest that all is well. */
export function standingWith(standing: PullRequestStanding, hold: TaskHold | undefined): PullRequestStanding {
  return hold && ["checking", "needs_review", "mergeable", "held"].includes(standing) ? hold : standing;
}

/** A summary's reason for a task that needs nothing else. */
export function awaitingMerge({ url }: OpenPullRequest): string {
  return `waits for ${url} to be merged`;
}

interface Destined {
  target: string;
  route?: DeliveryRoute | undefined;
  proposal?: Proposal;
}

/** The folders of the branches that `--pr` and `--pr-per-task` make. */
export const PULL_REQUEST_FOLDERS = { run: "coppice-pr/", task: "coppice-task/" };

export function isPullRequestBranch(name: string): boolean {
  return Object.values(PULL_REQUEST_FOLDERS).some((folder) => name.startsWith(folder));
}

/** The branch into which this work is yet to be merged, if it goes by a pull request. */
export function mergeBaseOf({ route, target }: Destined): string | undefined {
  return route?.way === "run_pull_request" ? route.base : route?.way === "task_pull_request" ? target : undefined;
}

/** The branch that the attempt's work goes onto, as people would name it. */
export function destinationOf({ target, route, proposal }: Destined): string {
  return proposal?.branch ?? (route?.way === "push" ? `${route.remote}/${target}` : target);
}
