import { hasCode, messageOf } from "../../../model/errors.ts";
import type { TaskGraph } from "../../../model/graph/graph.ts";
import { isReady } from "../../../model/graph/readiness.ts";
import type { TaskGroup } from "../../../model/graph/task-groups.ts";
import type { RunSummary } from "../../../model/run-summary.ts";
import type { Remote } from "../../../platform/git/remote.ts";
import { retry } from "../../../platform/process/retry.ts";
import { findBrief } from "../../attempts/active-attempt.ts";
import type { Reserved } from "../../attempts/claim.ts";
import type { LiveGraph } from "../../attempts/live-graph.ts";
import type { Run } from "../../attempts/run.ts";
import type { RemoteTarget } from "../../landing/targets/remote.ts";
import type { Admission } from "../../run/delivery.ts";
import { throughOutage } from "../../run/patient-tracker.ts";
import { Claims } from "./claims.ts";

const FIRST_WAIT_MS = 250;
/** How long to leave a task that was reserved and then not started. */
const PASSED_OVER_MS = 1000;

/** What any run does that shares a remote's branch with other clones: it keeps up with that, and claims before it starts. */
export class Sharing {
  readonly claims: Claims;
  readonly #run: Run;
  readonly #target: RemoteTarget;
  readonly #graph: LiveGraph;
  readonly #watch: boolean;
  readonly #passedOver = new Map<string, number>();
  /** Tasks that other clones had, and of which this one has yet to hear how they ended. */
  readonly #awaited = new Set<string>();
  #waitMs = FIRST_WAIT_MS;
  #nextLookAt = 0;

  constructor(run: Run, target: RemoteTarget, claimsRemote: Remote, graph: LiveGraph, watch: boolean) {
    this.claims = new Claims(run, claimsRemote);
    this.#run = run;
    this.#target = target;
    this.#graph = graph;
    this.#watch = watch;
  }

  /** Fetches when that is due: soon after news, and then ever less often, up to `poll`. Returns whether there was news. */
  async keepUp(graph: TaskGraph, isKept?: (task: string) => boolean): Promise<boolean> {
    const { health, settings } = this.#run;
    const { refusal } = this.#target;
    if (refusal) health.stick(`No more work is started, since ${refusal}`);
    if (Date.now() < this.#nextLookAt) return false;
    const before = await this.#target.tip();
    const hasChanged = await this.patiently(async () => {
      await this.claims.tend(graph, isKept);
      await this.claims.refresh();
      const busy = this.claims.busyElsewhere(graph);
      await this.#target.refresh();
      const ended = [...this.#awaited].filter((id) => !busy.includes(id));
      for (const id of ended) {
        // Asking brings a hosted tracker's copy of the tree up to date.
        await findBrief(this.#run, id);
        this.#awaited.delete(id);
      }
      return (await this.claims.reopenLapsed(graph)) || ended.length > 0;
    });
    const isNews = hasChanged === true || (await this.#target.tip()) !== before;
    this.#waitMs = Math.min(isNews ? FIRST_WAIT_MS : 2 * this.#waitMs, settings.poll);
    this.#nextLookAt = Date.now() + this.#waitMs;
    return isNews;
  }

  /** Has the run stay for the tasks that other clones are at work on. The end of each claim is news to `keepUp`. */
  awaitOthers(graph: TaskGraph): void {
    for (const id of this.claims.busyElsewhere(graph)) this.#awaited.add(id);
  }

  admit(graph: TaskGraph, ready: TaskGroup[]): Admission {
    for (const [id, until] of this.#passedOver) if (until <= Date.now()) this.#passedOver.delete(id);
    const free = ready.filter(({ members }) => !members.some(({ id }) => this.claims.elsewhere(id)));
    const admitted = free.filter(({ task }) => !this.#passedOver.has(task.id));
    this.awaitOthers(graph);
    return { admitted, isWaiting: admitted.length < free.length || this.#awaited.size > 0 };
  }

  /** `prepare` is called once the tasks are this clone's, and are still to be done on the remote's branch as it now is. */
  async reserve(
    { task, members }: TaskGroup,
    prepare: () => Promise<Reserved | undefined>,
  ): Promise<Reserved | undefined> {
    const reserved = await this.patiently(async () => {
      if (!(await this.claims.take(members.map(({ id }) => id)))) return undefined;
      await this.#target.refresh();
      const claimedOn = await this.#target.tip();
      const facts = isReady(await this.#graph.fresh(), members[0]?.id ?? task.id) ? await prepare() : undefined;
      return facts && { ...facts, claimedOn };
    });
    if (!reserved) this.#passedOver.set(task.id, Date.now() + PASSED_OVER_MS);
    this.#waitMs = FIRST_WAIT_MS;
    this.#nextLookAt = Math.min(this.#nextLookAt, Date.now() + FIRST_WAIT_MS);
    return reserved;
  }

  /** Tries again through a passing outage. A longer one ends the run, unless it watches: then this gives undefined. */
  async patiently<T>(call: () => Promise<T>): Promise<T | undefined> {
    const { settings, signal, workspace } = this.#run;
    try {
      return await retry(call, throughOutage(settings.backoff / 10, signal));
    } catch (error) {
      if (!hasCode(error, "unavailable") || !(this.#watch || signal.aborted)) throw error;
      workspace.warn(messageOf(error));
      return undefined;
    }
  }

  close(): Promise<void> {
    return this.claims.close(this.#graph);
  }

  amend(summary: RunSummary): RunSummary {
    const unfinished = summary.unfinished.map((task) => ({
      ...task,
      reason: this.claims.describe(task.id) ?? task.reason,
    }));
    return { ...summary, remote: this.#target.remote.name, unfinished };
  }
}
