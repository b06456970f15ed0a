import { awaitingMerge, type OpenPullRequest, type Proposal } from "../../../model/delivery.ts";
import { findCycles } from "../../../model/graph/cycles.ts";
import { linksOf, pendingLinksOf, type TaskGraph } from "../../../model/graph/graph.ts";
import { ancestorsOf } from "../../../model/graph/links.ts";
import { holdsOn } from "../../../model/graph/readiness.ts";
import type { TaskGroup } from "../../../model/graph/task-groups.ts";
import type { RunSummary } from "../../../model/run-summary.ts";
import type { TaskBrief } from "../../../model/tracker.ts";
import { openAttemptAt } from "../../../platform/store/attempts.ts";
import { PullRequestReader } from "../../../tracking/trackers/github/pull-request-reader.ts";
import { findBrief } from "../../attempts/active-attempt.ts";
import type { Reserved } from "../../attempts/claim.ts";
import type { Run } from "../../attempts/run.ts";
import { pullRequestsNow } from "../../people/pull-requests.ts";
import type { Admission, Delivery } from "../../run/delivery.ts";
import { workInScope } from "../../run/scope.ts";
import type { Sharing } from "../claims/sharing.ts";
import type { Forge } from "../pull-requests/forge.ts";
import { refusedPushes, reroute } from "../pull-requests/reroute.ts";
import { findTaskBranch, firstBranchOf } from "./branch.ts";
import { Merging } from "./merging.ts";
import { unanswered } from "./replies.ts";
import { TroubleFinder } from "./trouble.ts";
import { maybeUnsettled, settleFinished } from "./unsettled.ts";
import { PullRequestWatcher } from "./watcher.ts";

const MOST_CLOSING_COMMENTS = 20;

/** Each task goes by a pull request of its own. What a task has come to is read from GitHub, so any clone can go on with it. */
export class TaskDelivery implements Delivery {
  readonly #run: Run;
  readonly #forge: Forge;
  readonly #sharing: Sharing;
  readonly #reader: PullRequestReader;
  readonly #trouble: TroubleFinder;
  readonly #watcher: PullRequestWatcher;
  /** The tasks that it has let start. */
  readonly #begun = new Set<string>();
  /** The ready tasks that wait for some pull request to end. */
  #heldBack = new Set<string>();

  constructor(run: Run, forge: Forge, sharing: Sharing, merges: boolean) {
    this.#run = run;
    this.#forge = forge;
    this.#sharing = sharing;
    this.#reader = new PullRequestReader(forge.client);
    this.#trouble = new TroubleFinder(run, forge, merges);
    this.#watcher = new PullRequestWatcher({
      ...{ run, forge, reader: this.#reader, trouble: this.#trouble },
      merging: merges ? new Merging(run, forge.pulls) : undefined,
      claims: sharing.claims,
    });
  }

  /** Takes up the pull requests that the tracker does not know of, as in a fresh clone or once reopened, and work that `--push` could not land. */
  async takeStock(graph: TaskGraph): Promise<void> {
    const { workspace, target } = this.#run;
    const { pulls, repository } = this.#forge;
    await this.#sharing.claims.refresh();
    const open = new Map((await pulls.allOpen()).map((pull) => [pull.headRefName.replace(/\.\d+$/, ""), pull]));
    for (const { id, status } of open.size > 0 ? workInScope(graph) : []) {
      const pull = status === "open" || status === "blocked" ? open.get(firstBranchOf(id)) : undefined;
      const data = pull && (await findBrief(this.#run, id))?.data;
      if (!pull || !data) continue;
      const isKnown = data.pullRequest === pull.url;
      // Its base was cleared when it was seen closed.
      const isReopened = isKnown && !data.base;
      if (status === "blocked" && isReopened) await this.#run.tracker.setTaskStatus(id, "open");
      if (isReopened || (status === "open" && !isKnown)) await this.#watcher.adopt(id, pull.headRefName, pull.url);
    }
    const known = this.#watcher.open;
    for (const task of maybeUnsettled(graph).filter(({ id }) => !known.has(id)))
      await settleFinished(this.#run, this.#reader, repository, task).catch((error) =>
        this.#watcher.passOver(task.id, error),
      );
    for (const attempt of refusedPushes(workspace, graph, target.name).filter(({ tasks }) => tasks.length === 1))
      reroute(workspace, attempt, target, { branch: (await findTaskBranch(pulls, attempt.task)).branch });
  }

  async attend(graph: TaskGraph): Promise<boolean> {
    const pass = () => this.#sharing.patiently(() => this.#watcher.pass(graph));
    this.#sharing.awaitOthers(graph);
    if (await pass()) return true;
    // Until its pull request is open, or its fix answered, another clone would take the task to need that too.
    const { open } = this.#watcher;
    const isKept = (task: string) =>
      graph.nodes.get(task)?.task.status === "review" &&
      (!open.has(task) || unanswered(this.#run.workspace, task).length > 0) &&
      !openAttemptAt(this.#run.workspace.db, task);
    const isNews = await this.#sharing.keepUp(graph, isKept);
    // Another clone's claim may have ended, and with it all that kept this run from ending.
    if (isNews) await pass();
    return isNews;
  }

  admit(graph: TaskGraph, ready: TaskGroup[], taken: string[]): Admission {
    const { admitted, isWaiting } = this.#sharing.admit(graph, ready);
    const { open } = this.#watcher;
    const isUnderWay = (id: string) => ["in_progress", "review"].includes(graph.nodes.get(id)?.task.status ?? "");
    const coming = new Set([...taken, ...[...this.#begun].filter(isUnderWay)].filter((id) => !open.has(id)));
    let room = this.#run.settings.maxPullRequests - new Set(open.values()).size - coming.size;
    // Children that an agent added build on its work.
    const isUnderProposal = (id: string) =>
      ancestorsOf(linksOf(graph), id).some((above) => open.has(above) || coming.has(above));
    const mayStart = ({ task: { id } }: TaskGroup) => open.has(id) || (!isUnderProposal(id) && room-- > 0);
    const starting = admitted.filter(mayStart);
    const ids = new Set(starting.map(({ task }) => task.id));
    this.#heldBack = new Set(admitted.flatMap(({ task }) => (ids.has(task.id) ? [] : task.id)));
    return { admitted: starting, isWaiting };
  }

  reserve(group: TaskGroup): Promise<Reserved | undefined> {
    this.#begun.add(group.task.id);
    return this.#sharing.reserve(group, async () => {
      const { tracker } = this.#run;
      const { id, data } = await tracker.getTask(group.task.id);
      const proposal = await this.#proposalFor(id, data);
      // The next time that the task is found open, it may be a person's doing.
      if (data.sentBack) await tracker.setTaskData(id, { sentBack: "" });
      return proposal && { proposal: await this.#withClosed(id, proposal) };
    });
  }

  close(): Promise<void> {
    return this.#sharing.close();
  }

  amend(given: RunSummary, graph: TaskGraph): RunSummary {
    const { workspace } = this.#run;
    const { open, merged, heldElsewhere } = this.#watcher;
    const summary = this.#sharing.amend(given);
    const isProposed = (id: string) => open.has(id) && !heldElsewhere.has(id) && !openAttemptAt(workspace.db, id);
    const proposed = new Set(
      given.unfinished.flatMap(({ id, status }) => (status === "review" && isProposed(id) ? id : [])),
    );
    const reasonFor = (id: string) =>
      proposed.has(id)
        ? awaitingMerge(open.get(id) as OpenPullRequest)
        : this.#heldBack.has(id)
          ? "waits for an open pull request to be merged or closed"
          : undefined;
    const ids = summary.unfinished.map(({ id }) => id);
    const complete = waitsOnlyFor(graph, ids, new Set([...proposed, ...(open.size > 0 ? this.#heldBack : [])]));
    return {
      ...summary,
      complete,
      stopped: complete ? null : summary.stopped,
      landed: merged,
      unfinished: summary.unfinished.map((task) => ({ ...task, reason: reasonFor(task.id) ?? task.reason })),
      pullRequests: pullRequestsNow(workspace, summary.needsYou).filter(({ tasks }) =>
        tasks.some((id) => graph.nodes.get(id)?.task.external === false),
      ),
    };
  }

  /** Undefined where no agent is needed: the work is pushed already, or what it was sent back for has passed. */
  async #proposalFor(task: string, data: TaskBrief["data"]): Promise<Proposal | undefined> {
    const { pulls, head } = this.#forge;
    const { branch, open, ended } = await findTaskBranch(pulls, task);
    if (open && data.pullRequest === open.url) {
      const isAskedFor = !data.sentBack;
      const { round, isDue } = (await this.#trouble.find(task, await this.#reader.read(open.url), isAskedFor)) ?? {};
      if (round && (isDue || isAskedFor)) return { branch, round };
    }
    if (open || (await head.fetch(branch))) return this.#adopt(task, branch, open?.url);
    const isSettled =
      !ended || (!data.base && (data.pullRequest === ended.url || (ended.state === "MERGED" && data.commit)));
    return isSettled ? { branch } : this.#adopt(task, ended.headRefName, ended.url);
  }

  /** A task that is done again must not repeat what had its last pull request closed. */
  async #withClosed(task: string, proposal: Proposal): Promise<Proposal> {
    if (proposal.round || proposal.branch === firstBranchOf(task)) return proposal;
    const { ended } = await findTaskBranch(this.#forge.pulls, task);
    if (ended?.state !== "CLOSED") return proposal;
    const { url, comments } = await this.#reader.read(ended.url);
    return { ...proposal, closed: { url, feedback: comments.slice(-MOST_CLOSING_COMMENTS) } };
  }

  async #adopt(task: string, branch: string, url: string | undefined): Promise<undefined> {
    await this.#watcher.adopt(task, branch, url);
  }
}

/** Whether each of these tasks is one of `awaited`, or is held up by nothing but others of them. */
function waitsOnlyFor(graph: TaskGraph, tasks: string[], awaited: Set<string>): boolean {
  const isInScope = (id: string) => graph.nodes.get(id)?.task.external === false;
  const waits = (id: string) => {
    const holds = graph.nodes.get(id)?.task.status === "open" ? holdsOn(graph, id) : [];
    return (
      holds.length > 0 &&
      holds.every(({ reason, by }) => (reason === "dependency" || reason === "child") && isInScope(by))
    );
  };
  if (tasks.length === 0) return true;
  return (
    awaited.size > 0 &&
    tasks.every((id) => awaited.has(id) || waits(id)) &&
    findCycles(pendingLinksOf(graph), tasks).length === 0
  );
}
