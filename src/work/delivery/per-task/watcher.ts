import { NATIVE } from "../../../model/attempt.ts";
import type { OpenPullRequest, TaskHold } from "../../../model/delivery.ts";
import { CoppiceError, hasCode, messageOf } from "../../../model/errors.ts";
import type { TaskGraph } from "../../../model/graph/graph.ts";
import { holdsOn } from "../../../model/graph/readiness.ts";
import type { LandedTask } from "../../../model/report.ts";
import { named, ownWords, type Shareable } from "../../../model/shareable.ts";
import type { Status } from "../../../model/task.ts";
import type { TaskBrief } from "../../../model/tracker.ts";
import { attemptsAt, openAttemptAt } from "../../../platform/store/attempts.ts";
import { knownPullRequests } from "../../../platform/store/pull-requests.ts";
import type { PullRequestReader, PullRequestState } from "../../../tracking/trackers/github/pull-request-reader.ts";
import type { BranchRecord, PullRequest } from "../../../tracking/trackers/github/pull-requests.ts";
import { findBrief } from "../../attempts/active-attempt.ts";
import { SENT_BACK } from "../../attempts/round.ts";
import type { Run } from "../../attempts/run.ts";
import { needsOf } from "../../people/needs.ts";
import type { Claims } from "../claims/claims.ts";
import { closedWords, lookAt, recordOpen, recordStillOpen, settleEnded } from "../pull-requests/endings.ts";
import type { Forge } from "../pull-requests/forge.ts";
import { isBranchOf } from "./branch.ts";
import { noteChecked } from "./checked-note.ts";
import { describeTask } from "./description.ts";
import type { Merging } from "./merging.ts";
import { answerForOthers, answerRounds, hasToldOfWait } from "./replies.ts";
import type { TroubleFinder } from "./trouble.ts";

export interface WatcherParts {
  run: Run;
  forge: Forge;
  reader: PullRequestReader;
  trouble: TroubleFinder;
  /** Absent unless the user has asked for merges. */
  merging: Merging | undefined;
  claims: Pick<Claims, "elsewhere">;
}

/** Sees each task's pull request through: opens it, answers it, sends it back to an agent, and notes how it ends. */
export class PullRequestWatcher {
  /** Those that it has seen merged. */
  readonly merged: LandedTask[] = [];
  /** The tasks whose round another clone keeps for a person, as last seen. */
  readonly heldElsewhere = new Set<string>();
  readonly #parts: WatcherParts;
  /** How each task stood when it was last looked at. */
  readonly #seen = new Map<string, string>();
  #nextPassAt = 0;

  constructor(parts: WatcherParts) {
    this.#parts = parts;
  }

  /** The open pull request of each task that has one. */
  get open(): Map<string, OpenPullRequest> {
    const known = knownPullRequests(this.#parts.run.workspace.db);
    return new Map(known.flatMap((pull) => pull.tasks.map((task) => [task, pull])));
  }

  /** Looks at what has changed here, and when a poll is due at all that is open. Returns whether it changed any task. */
  async pass(graph: TaskGraph): Promise<boolean> {
    const { run, forge, claims } = this.#parts;
    const { open } = this;
    const isDue = Date.now() >= this.#nextPassAt;
    const spentBefore = forge.client.spent;
    let hasChanged = false;
    for (const { task } of graph.nodes.values()) {
      const { id, status, external } = task;
      const mayHaveOne = open.has(id) || ["review", "blocked", "failed"].includes(status);
      if (external || !mayHaveOne || run.signal.aborted) continue;
      const last = attemptsAt(run.workspace.db, id).findLast(({ role }) => role === "work");
      const isAtRest = !last || last.endedAt !== undefined || (open.has(id) && last.state.name === "awaiting");
      const standing = `${status} ${last?.id} ${last?.state.name} ${claims.elsewhere(id)?.clone}`;
      const isNews = isAtRest && this.#seen.get(id) !== standing;
      if (!isNews && !(isDue && (open.has(id) || (isAtRest && status === "review")))) continue;
      const looking = this.#look(id, graph, isNews ? undefined : open.get(id)?.url);
      if (await looking.catch((error) => this.passOver(id, error))) hasChanged = true;
      if (isAtRest) this.#seen.set(id, standing);
    }
    if (!isDue) return hasChanged;
    const hasEnded = await this.#lookOutside(graph);
    this.#nextPassAt = Date.now() + Math.max(run.settings.poll, forge.client.restAfter(spentBefore));
    return hasChanged || hasEnded;
  }

  /** Records that the task's work is on this branch, which its tracker did not know. The next pass takes it from there. */
  async adopt(task: string, branch: string, url = ""): Promise<void> {
    const { tracker, target } = this.#parts.run;
    await tracker.setTaskData(task, { branch, base: target.name, pullRequest: url });
    await tracker.setTaskStatus(task, "review");
    this.#seen.delete(task);
  }

  /** These count against the cap too. An issue that was chosen by its label leaves the tree when a merge closes it. */
  async #lookOutside({ nodes }: TaskGraph): Promise<boolean> {
    const { run, reader } = this.#parts;
    let hasChanged = false;
    for (const known of knownPullRequests(run.workspace.db)) {
      const { url, source, tasks } = known;
      if (tasks.some((id) => nodes.get(id)?.task.external === false)) continue;
      const look = async () => {
        const pull = await reader.read(url);
        if (pull.state === "OPEN") recordStillOpen(run.workspace, known, pull);
        else if (source === run.source) hasChanged = await this.#settle(tasks, pull);
        else await lookAt(run.workspace, [known], run.signal);
      };
      await look().catch((error) => this.passOver(tasks.join(", "), error));
    }
    return hasChanged;
  }

  /** Trouble with one pull request is not the run's. */
  passOver(task: string, error: unknown): false {
    if (!(error instanceof CoppiceError) || hasCode(error, "unavailable", "unauthorised", "storage")) throw error;
    this.#parts.run.workspace.warn(`The pull request of ${task} cannot be seen to. ${error.message}`);
    return false;
  }

  async #look(task: string, graph: TaskGraph, knownUrl: string | undefined): Promise<boolean> {
    const { run, reader } = this.#parts;
    const url = knownUrl ?? (await this.#urlOf(task));
    if (!url) return false;
    const pull = await reader.read(url);
    const tasks = this.open.get(task)?.tasks ?? [task];
    if (pull.state !== "OPEN") return this.#settle(tasks, pull);
    if (!isBranchOf(task, pull.headRefName)) {
      recordOpen(run.workspace, run.source, tasks, pull);
      return false;
    }
    recordOpen(run.workspace, run.source, tasks, pull, await this.#holdOn(task, graph, pull));
    return this.#tend(task, graph, pull);
  }

  /** What only the tracker or the claims can tell. This clone's own attempts and store speak for themselves. */
  async #holdOn(id: string, graph: TaskGraph, pull: PullRequestState): Promise<TaskHold | undefined> {
    const { run, claims, trouble, merging } = this.#parts;
    const status = graph.nodes.get(id)?.task.status;
    const claim = claims.elsewhere(id);
    // Asking takes a request, so it is left out where nothing hangs on it and nothing hints at a round.
    const mayBeHeld = status === "review" && (merging || hasToldOfWait(pull) || trouble.mayHaveAny(id, pull));
    const isHere = openAttemptAt(run.workspace.db, id) !== undefined;
    const isHeld = !isHere && (claim?.setAside || (mayBeHeld && (await findBrief(run, id))?.awaitsVerdict));
    if (isHeld) this.heldElsewhere.add(id);
    else this.heldElsewhere.delete(id);
    if (isHeld) return "held";
    return isHere ? undefined : this.#holdIn(id, status);
  }

  #holdIn(id: string, status: Status | undefined): TaskHold | undefined {
    const { source, workspace } = this.#parts.run;
    if (source === NATIVE) return undefined;
    if (status === "open" || status === "in_progress") return "changes_requested";
    const isSetAside = status === "blocked" || status === "failed";
    return isSetAside && !needsOf(workspace).some((need) => need.id === id) ? "held" : undefined;
  }

  /** Opens the pull request, if the work is pushed and there is none yet. */
  async #urlOf(task: string): Promise<string | undefined> {
    const { run, forge, claims } = this.#parts;
    const brief = await findBrief(run, task);
    const { base, branch, pullRequest } = brief?.data ?? {};
    if (!brief || !base) return this.open.get(task)?.url;
    if (pullRequest || brief.status !== "review" || !isBranchOf(task, branch) || claims.elsewhere(task))
      return pullRequest;

    const record = await forge.pulls.of(branch);
    const { url } = record.open ?? record.ended ?? (await this.#create(brief, record, branch, base)) ?? {};
    if (url) await run.tracker.setTaskData(task, { pullRequest: url });
    return url;
  }

  async #create(
    brief: TaskBrief,
    record: BranchRecord,
    branch: string,
    base: string,
  ): Promise<PullRequest | undefined> {
    const { run, forge } = this.#parts;
    const head = await forge.head.fetch(branch);
    try {
      if (!head) throw new CoppiceError("refused", `${forge.head.name} no longer has that branch.`);
      const pull = await forge.pulls.create(record, { branch, base, ...(await describeTask(run, brief, head)) });
      run.emit({ type: "pull_request", task: brief, url: pull.url, news: "opened" });
      return pull;
    } catch (error) {
      if (!hasCode(error, "refused")) throw error;
      const { open } = await forge.pulls.of(branch);
      if (!open)
        await this.#block(
          brief,
          ownWords`No pull request could be opened for ${named(branch)}: ${named(messageOf(error))}`,
        );
      return open;
    }
  }

  async #settle(tasks: string[], pull: PullRequestState): Promise<boolean> {
    const { run } = this.#parts;
    const { url, state, mergeCommit, headRefOid } = pull;
    // Its dependents start on top of it.
    if (state === "MERGED") await run.target.refresh();
    for (const task of await settleEnded(run.workspace, run.tracker, tasks, pull)) {
      run.emit({ type: "pull_request", task, url, news: state === "MERGED" ? "merged" : "closed" });
      if (state === "CLOSED") run.onBlock?.(task, closedWords(pull));
      else if (!task.data.part)
        this.merged.push({ id: task.id, title: task.title, commit: mergeCommit ?? headRefOid, changed: true });
    }
    return true;
  }

  async #tend(id: string, graph: TaskGraph, pull: PullRequestState): Promise<boolean> {
    const { run, forge, trouble, merging, claims } = this.#parts;
    await answerRounds(run.workspace, forge.pulls, id, pull);
    const task = graph.nodes.get(id)?.task;
    if (task?.status !== "review" || openAttemptAt(run.workspace.db, id)) return false;
    await noteChecked(run, forge.pulls, id, pull);
    if (claims.elsewhere(id) || this.heldElsewhere.has(id)) return false;

    const { isDue, impasse, pushed = [] } = (trouble.mayHaveAny(id, pull) && (await trouble.find(id, pull))) || {};
    await answerForOthers(run.workspace, forge.pulls, pull, pushed);
    if (!isDue && !impasse) {
      if (!(await merging?.askIfDue(id, pull))) return false;
      // It may have been merged there and then.
      const after = await this.#parts.reader.read(pull.url);
      if (after.state !== "OPEN") return this.#settle([id], after);
      recordOpen(run.workspace, run.source, [id], after);
      return false;
    }
    // An agent could not start on it, and what it waits for may be waiting for this merge.
    if (holdsOn(graph, id).length > 0 || (await findBrief(run, id))?.status !== "review") return false;
    if (impasse) await this.#block(task, impasse);
    else {
      await run.tracker.setTaskData(id, { sentBack: "true" });
      await run.tracker.setTaskStatus(id, "open", SENT_BACK);
      run.emit({ type: "pull_request", task, url: pull.url, news: "sent back" });
    }
    recordOpen(run.workspace, run.source, [id], pull, this.#holdIn(id, impasse ? "blocked" : "open"));
    return true;
  }

  async #block(task: { id: string; title: string }, why: Shareable): Promise<void> {
    const { run } = this.#parts;
    await run.tracker.setTaskStatus(task.id, "blocked", why);
    run.emit({ type: "notice", message: `${task.id} is blocked. ${why}` });
    run.onBlock?.(task, why);
  }
}
