import type { Feedback, OpenPullRequest } from "../../../model/delivery.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { oneLine } from "../../../model/text.ts";
import type { GraphqlClient } from "../hosted/client.ts";
import { allPages, type Page } from "../hosted/pages.ts";
import { contributorsTo, isViewer } from "./authorship.ts";
import {
  type CheckNode,
  PULL_REQUEST_STATE,
  type PullRequestAnswer,
  type PullRequestNode,
  type RemarkNode,
  type ReviewNode,
  type ThreadNode,
} from "./pull-request-queries.ts";
import { feedbackKey, parseReply, type RoundReply } from "./pull-request-replies.ts";
import type { PullRequest } from "./pull-requests.ts";
import type { GitHubRepositoryNode } from "./queries.ts";
import { isPerson, Writers } from "./writers.ts";

export interface FailedJob {
  id: string;
  name: string;
  /** Only a job of GitHub Actions has a log to read. */
  actionsId: number | undefined;
  summary: string;
}

/** A pull request as it is now. Its comments are only by those with write access. */
export interface PullRequestState extends PullRequest {
  standing: OpenPullRequest["standing"];
  mergeCommit: string | undefined;
  mergedAt: string | null;
  /** Of its head, and only once no job is still running. */
  failedJobs: FailedJob[];
  hasChecks: boolean;
  /** What collaborators have asked for, less what is resolved. */
  comments: Feedback[];
  /** The last that a collaborator wrote under it. */
  lastComment: Feedback | undefined;
  replies: RoundReply[];
  threads: string[];
  /** Nobody but this token and those with write access has had a hand in its description. */
  isBodyTrusted: boolean;
  isBehind: boolean;
  /** No rule of the repository's is in the way. */
  canMergeNow: boolean;
  canAutoMerge: boolean;
  hasQueue: boolean;
  mergeMethod: string;
}

/** A job that was cancelled, or waits to be allowed, says nothing of the work. */
const FAILURES = ["FAILURE", "TIMED_OUT", "ERROR"];
const PASSES = ["SUCCESS", "NEUTRAL", "SKIPPED"];

export class PullRequestReader {
  readonly #client: GraphqlClient;
  readonly #writers: Writers;

  constructor(client: GraphqlClient) {
    this.#client = client;
    // From a fork the list of collaborators cannot be read, and that is no cause for a warning.
    this.#writers = new Writers(client, () => {});
  }

  /** The address only names it. It never chooses the server. */
  async read(url: string): Promise<PullRequestState> {
    const [, owner, name, number] = /([\w.-]+)\/([\w.-]+)\/pull\/(\d{1,9})$/.exec(url) ?? [];
    if (!number) throw new CoppiceError("invalid_input", `${oneLine(url)} is not the address of a pull request.`);
    const ask = async (cursor = {}) =>
      (
        await this.#client.read<PullRequestAnswer>(PULL_REQUEST_STATE, {
          owner,
          name,
          number: Number(number),
          ...cursor,
        })
      ).repository;
    const repository = await ask();
    const node = repository.pullRequest;
    const all = async <T>(list: string, pick: (node: PullRequestNode) => Page<T | null> | undefined) => {
      const pageOf = (from: PullRequestNode) =>
        pick(from) ?? { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };
      const nodes = await allPages(pageOf(node), async (after) => pageOf((await ask({ [list]: after })).pullRequest));
      return nodes.filter((each) => each !== null);
    };
    const checks = await all("contexts", ({ statusCheckRollup: rollup }) =>
      rollup?.commit?.oid === node.headRefOid ? rollup.contexts : undefined,
    );
    const reviews = await all("reviews", ({ reviews }) => reviews);
    const comments = await all("comments", ({ comments }) => comments);
    const threads = await all("reviewThreads", ({ reviewThreads }) => reviewThreads);

    const isRunning = checks.some(
      (check) => check.__typename === "CheckRun" && ["QUEUED", "IN_PROGRESS"].includes(check.status),
    );
    const { id, title, state, body, baseRefName, headRefName, headRefOid, mergeStateStatus } = node;
    return {
      ...{ id, number: node.number, url, title, state, body, baseRefName, headRefName, headRefOid },
      ...(await this.#discussion(repository, reviews, comments, threads)),
      isBodyTrusted: await this.#isByInsiders(repository, node),
      standing: standingOf(node, checks),
      mergeCommit: node.mergeCommit?.oid,
      mergedAt: node.mergedAt,
      failedJobs: isRunning ? [] : checks.filter(hasFailed).map(failedJob),
      hasChecks: checks.length > 0,
      isBehind: mergeStateStatus === "BEHIND",
      canMergeNow: ["CLEAN", "HAS_HOOKS", "UNSTABLE"].includes(mergeStateStatus),
      canAutoMerge: node.viewerCanEnableAutoMerge,
      hasQueue: node.isMergeQueueEnabled,
      mergeMethod: repository.viewerDefaultMergeMethod,
    };
  }

  async #isByInsiders(repository: GitHubRepositoryNode, node: PullRequestNode): Promise<boolean> {
    const others = contributorsTo(node).filter((actor) => !isViewer(actor, node));
    await this.#writers.learn(repository, others);
    return others.every((actor) => this.#writers.has(repository, actor, node));
  }

  async #discussion(
    repository: GitHubRepositoryNode,
    reviews: ReviewNode[],
    comments: RemarkNode[],
    threads: ThreadNode[],
  ): Promise<Pick<PullRequestState, "comments" | "lastComment" | "replies" | "threads">> {
    const inThreads = threads.flatMap((thread) =>
      thread.comments.nodes.flatMap((remark) => (remark && remark.state !== "PENDING" ? { remark, thread } : [])),
    );
    const remarks = [...reviews, ...comments, ...inThreads.map(({ remark }) => remark)];
    await this.#writers.learn(repository, remarks.flatMap(contributorsTo));
    const pushers = new Set(
      [
        ...reviews.filter(({ authorCanPushToRepository }) => authorCanPushToRepository),
        ...remarks.filter(({ authorAssociation, viewerDidAuthor }) => authorAssociation === "OWNER" || viewerDidAuthor),
      ].flatMap(({ author }) => (isPerson(author) ? author.login : [])),
    );
    const isHeeded = (remark: RemarkNode) =>
      contributorsTo(remark).every(
        (actor) => isPerson(actor) && (pushers.has(actor.login) || this.#writers.has(repository, actor, remark)),
      );
    const feedbackIn = (remark: RemarkNode, thread?: ThreadNode): Feedback[] => {
      const { id, body: text, author, isMinimized } = remark;
      if (!isHeeded(remark) || isMinimized || thread?.isResolved || !text.trim() || parseReply(text)) return [];
      const line = thread?.line ?? thread?.originalLine;
      const where = thread && { thread: thread.id, place: line ? `${thread.path}:${line}` : thread.path };
      return [{ key: feedbackKey(id), kind: "comment", from: author?.login ?? "", text, ...where }];
    };
    const general = comments.flatMap((remark) => feedbackIn(remark));
    return {
      comments: [
        ...reviews
          .filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED")
          .flatMap((review) => feedbackIn(review)),
        ...general,
        ...inThreads.flatMap(({ remark, thread }) => feedbackIn(remark, thread)),
      ],
      lastComment: general.at(-1),
      // Another clone may have replied with a workflow's token. Heeding that can only keep something from an agent.
      replies: [...comments.map((remark) => ({ remark, thread: undefined })), ...inThreads].flatMap(
        ({ remark, thread }) => {
          const reply =
            remark.viewerDidAuthor || remark.author?.__typename === "Bot" || isHeeded(remark)
              ? parseReply(remark.body)
              : undefined;
          return reply ? { ...reply, thread: thread?.id } : [];
        },
      ),
      threads: threads.map(({ id }) => id),
    };
  }
}

function standingOf(node: PullRequestNode, checks: CheckNode[]): PullRequestState["standing"] {
  if (node.mergeable === "CONFLICTING") return "conflict";
  if (checks.some(hasFailed)) return "failing";
  if (node.isDraft) return "draft";
  if (node.reviewDecision === "CHANGES_REQUESTED") return "changes_requested";
  if (node.isInMergeQueue || node.autoMergeRequest) return "merging";
  if (!checks.every((check) => PASSES.includes(resultOf(check)))) return "checking";
  return node.reviewDecision === "REVIEW_REQUIRED" ? "needs_review" : "mergeable";
}

function resultOf(check: CheckNode): string {
  return (check.__typename === "CheckRun" ? check.conclusion : check.state) ?? "";
}

function hasFailed(check: CheckNode): boolean {
  return FAILURES.includes(resultOf(check));
}

function failedJob(check: CheckNode): FailedJob {
  const lines = (...parts: (string | null)[]) => parts.filter(Boolean).join("\n");
  if (check.__typename === "StatusContext")
    return {
      id: check.id,
      name: check.context,
      actionsId: undefined,
      summary: lines(check.description, check.targetUrl),
    };
  const { id, name, databaseId, title, summary, text, checkSuite } = check;
  const actionsId = checkSuite.app?.slug === "github-actions" ? (databaseId ?? undefined) : undefined;
  return { id, name, actionsId, summary: lines(title, summary, text) };
}
