import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { failure, nextTime } from "./fake-service.ts";

const CLOSING_WORDS = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w.-]+\/[\w.-]+)?#(\d+)/gi;
const IDENTITY = ["-c", "user.name=GitHub", "-c", "user.email=github@example.com"];

/** The fake GitHub's pull requests, between the branches of real bare repositories. */
export class FakePulls {
  all = [];
  /** Given a way to read a commit's files, it says how each job ends: one with a `log` fails, unless it `isRunning`. */
  ci = () => [];
  /** The rules of the base branch. */
  rules = { needsReview: false, hasQueue: false };
  /** The headers that each log was fetched with. */
  logRequests = [];
  #github;
  #parts;
  #jobs = [];
  #answers = new Map();

  /** `parts` are the fake's own ways to keep, find, show and list nodes. */
  constructor(github, parts) {
    this.#github = github;
    this.#parts = parts;
  }

  add(fields) {
    const number = 1001 + this.all.length;
    const url = `${this.#github.url}/${fields.repository.name}/pull/${number}`;
    const blank = {
      ...this.#parts.authoredBy("viewer"),
      title: "",
      comments: [],
      reviews: [],
      threads: [],
      checks: new Map(),
      mergeCommit: null,
      mergedAt: null,
      autoMergeRequest: null,
    };
    this.all.push(
      this.#parts.keep("PullRequest", { number, url, state: "OPEN", from: fields.repository, ...blank, ...fields }),
    );
    return this.all.at(-1);
  }

  /** With a `path`, it is a comment on that file's first line, or a reply in the thread there. */
  review(pull, body, { login = "maintainer", path = undefined, state = "COMMENTED" } = {}) {
    const canPush = ["WRITE", "MAINTAIN", "ADMIN"].includes(this.#github.permissions[login]);
    pull.reviews.push(
      this.#remark("PullRequestReview", path ? "" : body, login, { state, authorCanPushToRepository: canPush }),
    );
    if (!path) return pull.reviews.at(-1);
    if (!pull.threads.some((thread) => thread.path === path))
      pull.threads.push(
        this.#parts.keep("PullRequestReviewThread", {
          path,
          line: 1,
          originalLine: 1,
          isResolved: false,
          comments: [],
        }),
      );
    return this.#addToThread(
      pull.threads.find((thread) => thread.path === path),
      body,
      login,
    );
  }

  /** Squashes it, with its title alone for a message. Closing words count only on the default branch, and not in code. */
  merge(pull) {
    const { repository, baseRefName, number } = pull;
    const headRefOid = this.#headOf(pull);
    const tree = this.#mergedTree(pull);
    if (!tree) throw unprocessable("Pull request is not mergeable");
    const oid = git(
      repository,
      ...IDENTITY,
      "commit-tree",
      tree,
      "-p",
      baseRefName,
      "-m",
      `${pull.title} (#${number})`,
    );
    git(repository, "update-ref", `refs/heads/${baseRefName}`, oid);
    Object.assign(pull, { state: "MERGED", headRefOid, mergeCommit: { oid }, mergedAt: nextTime() });
    if (baseRefName !== "main") return;
    for (const [, name = repository.name, issue] of pull.body.replace(/`[^`]*`/g, "").matchAll(CLOSING_WORDS))
      this.#github.close(this.#github.repository(name).issues[issue - 1]);
  }

  mutations = {
    createPullRequest: (input) => ({ pullRequest: this.view(this.#open(input)) }),
    updatePullRequest: ({ pullRequestId, body }) => {
      this.#github.rewrite(this.#parts.node(pullRequestId), { body: this.#parts.checked(body, "body") }, "viewer");
    },
    addPullRequestReviewThreadReply: ({ pullRequestReviewThreadId, body }) =>
      void this.#addToThread(this.#parts.node(pullRequestReviewThreadId), body, "viewer"),
    enablePullRequestAutoMerge: (input) => {
      const pull = this.#expected(input);
      if (this.#mergeState(pull) !== "BLOCKED") throw unprocessable("Pull request is in clean status");
      pull.autoMergeRequest = { enabledAt: nextTime() };
    },
    enqueuePullRequest: (input) => void Object.assign(this.#expected(input), { isInMergeQueue: true }),
    mergePullRequest: (input) => {
      const pull = this.#expected(input);
      if (this.rules.hasQueue || this.#mergeState(pull) === "BLOCKED")
        throw unprocessable("The base branch's rules forbid it");
      this.merge(pull);
    },
  };

  /** The REST route to a job's log, which redirects to where that is kept. */
  get({ url, headers }, response) {
    const [, job] = /^\/api\/v3\/repos\/[\w.-]+\/[\w.-]+\/actions\/jobs\/(\d+)\/logs$/.exec(url) ?? [];
    if (job && headers.authorization === `Bearer ${this.#github.token}`)
      return response.writeHead(302, { location: `${this.#github.url}/blobs/${job}` }).end();
    const log = this.#jobs[/^\/blobs\/(\d+)$/.exec(url)?.[1]]?.log;
    if (log === undefined) return response.writeHead(404).end();
    this.logRequests.push(headers);
    response.end(
      `${log}\n##[error]Process completed with exit code 1.\nCleaning up`.replace(/^/gm, () => `${nextTime()} `),
    );
  }

  view(pull) {
    const { list } = this.#parts;
    const head = this.#headOf(pull);
    const isMergeable = () => pull.state !== "OPEN" || this.#mergedTree(pull, head) !== undefined;
    const threads = pull.threads.map((thread) => ({
      ...thread,
      comments: ({ last }) => ({ nodes: thread.comments.slice(-last) }),
    }));
    return {
      ...{ isDraft: false, isInMergeQueue: false, isCrossRepository: pull.from !== pull.repository },
      ...pull,
      headRefOid: head,
      headRepository: { nameWithOwner: pull.from.name },
      mergeable: () => (isMergeable() ? "MERGEABLE" : "CONFLICTING"),
      mergeStateStatus: () => (isMergeable() ? this.#mergeState(pull) : "DIRTY"),
      reviewDecision: this.#mergeState(pull) === "BLOCKED" ? "REVIEW_REQUIRED" : null,
      isMergeQueueEnabled: this.rules.hasQueue,
      viewerCanEnableAutoMerge: true,
      statusCheckRollup: () => {
        const checks = this.#checksOn(pull, head);
        return checks.length > 0 ? { commit: { oid: head }, contexts: list(checks) } : null;
      },
      ...{ reviews: list(pull.reviews), comments: list(pull.comments), reviewThreads: list(threads) },
    };
  }

  #open({ repositoryId, headRepositoryId = repositoryId, headRefName: given, baseRefName, title, body }) {
    const { node, checked } = this.#parts;
    const [repository, from] = [node(repositoryId), node(headRepositoryId)];
    const [, owner = repository.name.split("/")[0], headRefName] = /^(?:(.+):)?(.+)$/.exec(given);
    const fields = {
      repository,
      from,
      headRefName,
      baseRefName,
      title: checked(title, "title"),
      body: checked(body, "body"),
    };
    const head = from.name.startsWith(`${owner}/`) && this.#headOf(fields);
    if (!head || !Number(git(repository, "rev-list", "--count", `refs/heads/${baseRefName}..${head}`)))
      throw unprocessable(`No commits between ${baseRefName} and ${given}`);
    const isSame = (pull) =>
      pull.state === "OPEN" && pull.headRefName === headRefName && pull.from === from && !pull.isCrossRepository;
    if (this.all.some(isSame)) throw unprocessable(`A pull request already exists for ${given}.`);
    return this.add(fields);
  }

  #headOf({ repository, from, headRefName, headRefOid }) {
    if (headRefOid) return headRefOid;
    const head = tipOf(from, headRefName);
    if (head && from !== repository) this.#once(repository, "fetch", from.gitDir, head);
    return head;
  }

  #mergedTree(pull, head = this.#headOf(pull)) {
    return this.#once(pull.repository, "merge-tree", "--write-tree", tipOf(pull.repository, pull.baseRefName), head);
  }

  /** For a command that names only commits. A pull request is read many times, and git is slow to start from here. */
  #once(repository, ...args) {
    const key = [repository.name, ...args].join(" ");
    if (!this.#answers.has(key)) this.#answers.set(key, git(repository, ...args));
    return this.#answers.get(key);
  }

  #mergeState({ reviews }) {
    return this.rules.needsReview && !reviews.some(({ state }) => state === "APPROVED") ? "BLOCKED" : "CLEAN";
  }

  #checksOn({ repository, checks }, commit) {
    const jobOf = ({ name, log, isRunning }) => ({
      ...{
        __typename: "CheckRun",
        id: `CheckRun_${this.#jobs.length}`,
        databaseId: this.#jobs.push({ log }) - 1,
        name,
      },
      ...{
        status: "COMPLETED",
        conclusion: log === undefined ? "SUCCESS" : "FAILURE",
        title: null,
        summary: null,
        text: null,
      },
      ...(isRunning && { status: "IN_PROGRESS", conclusion: null }),
      checkSuite: { app: { slug: "github-actions" } },
    });
    if (!checks.has(commit))
      checks.set(commit, this.ci((path) => git(repository, "show", `${commit}:${path}`)).map(jobOf));
    return checks.get(commit);
  }

  #expected({ pullRequestId, expectedHeadOid }) {
    const pull = this.#parts.node(pullRequestId);
    if (expectedHeadOid !== this.#headOf(pull)) throw unprocessable("Head branch was modified");
    return pull;
  }

  #addToThread({ comments }, body, login) {
    comments.push(this.#remark("PullRequestReviewComment", body, login, { state: "SUBMITTED" }));
    return comments.at(-1);
  }

  /** Everyone is a member, since that says nothing of what they may do. */
  #remark(type, body, login, fields) {
    const { keep, authoredBy, checked } = this.#parts;
    return keep(type, {
      body: checked(body, "body"),
      isMinimized: false,
      authorAssociation: "MEMBER",
      ...authoredBy(login),
      ...fields,
    });
  }
}

export function unprocessable(message) {
  return failure(message, { type: "UNPROCESSABLE" });
}

function tipOf(repository, branch) {
  const loose = join(repository.gitDir, "refs/heads", branch);
  return existsSync(loose)
    ? readFileSync(loose, "utf8").trim()
    : git(repository, "rev-parse", "--verify", "--quiet", `refs/heads/${branch}`);
}

/** Undefined if it fails. */
function git({ gitDir }, ...args) {
  const { status, stdout } = spawnSync("git", ["-C", gitDir, ...args], { encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}
