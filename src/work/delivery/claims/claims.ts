import { createHash } from "node:crypto";
import { holderOf, landedAs, reportOf } from "../../../model/attempt-state.ts";
import { messageOf } from "../../../model/errors.ts";
import type { TaskGraph } from "../../../model/graph/graph.ts";
import { holdsOn } from "../../../model/graph/readiness.ts";
import { randomId } from "../../../model/ids.ts";
import { named, ownWords } from "../../../model/shareable.ts";
import { isFinished, type Status } from "../../../model/task.ts";
import { oneLine } from "../../../model/text.ts";
import type { Remote } from "../../../platform/git/remote.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { attemptsAt, openAttemptAt } from "../../../platform/store/attempts.ts";
import { readMeta, writeMeta } from "../../../platform/store/meta.ts";
import { isHostedId } from "../../../tracking/trackers/source.ts";
import { isHeldForRun } from "../../attempts/active-attempt.ts";
import type { LiveGraph } from "../../attempts/live-graph.ts";
import type { Run } from "../../attempts/run.ts";
import { Ledger, type RemoteClaim, type RemoteClaims } from "./ledger.ts";

/** How long a task that waits for a person in one clone is kept from the others. */
const SET_ASIDE_MS = 7 * 24 * 60 * 60_000;
const RENEWALS_A_LEASE = 3;

/** One run's part in the claims that clones make through a remote, so that no two pay for the same task. */
export class Claims {
  readonly #run: Run;
  readonly #ledger: Ledger;
  readonly #clone: string;
  /** The tasks that this run has claimed, and may yet work on. */
  readonly #held = new Set<string>();
  readonly #timer: NodeJS.Timeout;

  constructor(run: Run, remote: Remote) {
    this.#run = run;
    this.#ledger = new Ledger(run.workspace.root, remote);
    this.#clone = cloneName(run.workspace);
    // By a timer of its own, since the run's loop may be waiting out a rate limit.
    const renew = () =>
      this.#ledger.change((claims) => this.#renew(claims)).catch((error) => run.workspace.warn(messageOf(error)));
    this.#timer = setInterval(renew, Math.min(run.settings.lease, SET_ASIDE_MS) / RENEWALS_A_LEASE).unref();
  }

  /** Reads the others' claims. Whoever gives one up has pushed its work first, so fetch the target after this. */
  refresh(): Promise<void> {
    return this.#ledger.read();
  }

  /** Another clone's claim that has not run out. A task that is run by name is taken from one that has set it aside. */
  elsewhere(task: string, claims = this.#ledger.claims): RemoteClaim | undefined {
    const claim = claims.get(task);
    const isOverruled = claim?.setAside !== undefined && task === this.#run.root;
    return claim && claim.clone !== this.#clone && claim.until > Date.now() && !isOverruled ? claim : undefined;
  }

  /** The unfinished tasks of this scope that runs in other clones have. */
  busyElsewhere({ nodes }: TaskGraph): string[] {
    return [...this.#ledger.claims.keys()].filter((id) => {
      const [task, claim] = [nodes.get(id)?.task, this.elsewhere(id)];
      return task && claim && !claim.setAside && !task.external && !isFinished(task.status);
    });
  }

  /** All of these or none. */
  async take(tasks: string[]): Promise<boolean> {
    let isFree = false;
    await this.#ledger.change((claims) => {
      isFree = !tasks.some((task) => this.elsewhere(task, claims));
      if (isFree) for (const task of tasks) claims.set(task, this.#claim());
    });
    if (isFree) for (const task of tasks) this.#held.add(task);
    return isFree;
  }

  /**
   * A tracker that clones share still shows a dead run's task as under way. This opens each whose claim has run out, and
   * returns whether there was any.
   */
  async reopenLapsed({ nodes }: TaskGraph): Promise<boolean> {
    const { tracker, workspace } = this.#run;
    let hasReopened = false;
    for (const [id, { clone, until, by }] of this.#ledger.claims) {
      const { status, external } = nodes.get(id)?.task ?? {};
      const isStuck =
        (status === "in_progress" || status === "review") && !external && !openAttemptAt(workspace.db, id);
      if (!isStuck || clone === this.#clone || until > Date.now()) continue;
      const brief = await tracker.getTask(id);
      if (!isHeldForRun(brief) || !(await this.take([id]))) continue;
      if (brief.status === "review" && brief.data.base) continue;
      await tracker.setTaskStatus(id, "open", ownWords`The claim of ${named(by)} ran out.`);
      hasReopened = true;
    }
    return hasReopened;
  }

  /** Gives up this clone's claims on tasks that it is done with, but for those that `isKept` picks. */
  tend(graph: TaskGraph, isKept: (task: string) => boolean = () => false): Promise<void> {
    return this.#ledger.change((claims) => {
      for (const [id, claim] of claims) {
        const isLeftOver = claim.until <= Date.now() && isFinished(graph.nodes.get(id)?.task.status ?? "open");
        if (isLeftOver) claims.delete(id);
        if (isLeftOver || claim.clone !== this.#clone || isKept(id)) continue;
        const next = this.#nextFor(id, graph);
        if (next === "leave" || next === claim.setAside) continue;
        this.#held.delete(id);
        if (next === "release") claims.delete(id);
        else claims.set(id, { ...this.#claim(), until: Date.now() + SET_ASIDE_MS, setAside: next });
      }
    });
  }

  async close(graph: LiveGraph): Promise<void> {
    clearInterval(this.#timer);
    this.#held.clear();
    await this.tend(await graph.fresh());
  }

  /** In words that follow the task's id. */
  describe(task: string): string | undefined {
    const claim = this.elsewhere(task);
    if (!claim?.setAside) return claim && `is with a run of ${oneLine(claim.by)}'s`;
    const status = claim.setAside === "review" ? "in review" : claim.setAside;
    return `waits for ${oneLine(claim.by)}, in whose clone it is ${status}. To do it here all the same, name it to "coppice run"`;
  }

  /** A hosted tracker tells every clone that a task waits for a person. With any other, the claim does. */
  #nextFor(id: string, graph: TaskGraph): Status | "release" | "leave" {
    const { workspace, source } = this.#run;
    const setAside = (status: Status) => (isHostedId(source) ? "release" : status);
    const last = attemptsAt(workspace.db, id).findLast(({ role }) => role === "work");
    if (last && !last.endedAt) {
      const isLeft = last.state.name === "awaiting" || (!holderOf(last) && !this.#held.has(id));
      return isLeft ? setAside("review") : "leave";
    }
    const status = graph.nodes.get(id)?.task.status;
    if (status === undefined) return last && landedAs(last) ? "release" : "leave";
    if (status === "blocked" || status === "failed") return setAside(status);
    // The graph may be older than the attempt's end.
    if (isFinished(status) || (status === "review" && (!last || reportOf(last)?.status !== "open"))) return "release";
    if (this.#held.has(id)) return "leave";
    // The children that its agent added are in this clone alone.
    return holdsOn(graph, id).some(({ reason }) => reason === "child") ? setAside(status) : "release";
  }

  #renew(claims: RemoteClaims): void {
    for (const [id, { clone }] of claims) {
      const attempt = openAttemptAt(this.#run.workspace.db, id);
      const isAtWork = this.#held.has(id) || (attempt && holderOf(attempt) === this.#run.id);
      if (clone === this.#clone && isAtWork) claims.set(id, this.#claim());
    }
  }

  #claim(): RemoteClaim {
    const { workspace, settings } = this.#run;
    return { clone: this.#clone, by: workspace.actor(), until: Date.now() + settings.lease };
  }
}

/** The same after a restart, so that a killed run's claims are its successor's. A copied folder gets another. */
function cloneName({ db, stateDir }: Workspace): string {
  const seed = db.transaction(() => {
    const known = readMeta<string>(db, "clone") ?? randomId("c", 16);
    writeMeta(db, "clone", known);
    return known;
  });
  return createHash("sha256").update(`${seed} ${stateDir}`).digest("hex").slice(0, 16);
}
