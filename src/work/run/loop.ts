import type { Attempt } from "../../model/attempt.ts";
import { holderOf } from "../../model/attempt-state.ts";
import { messageOf } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { closableProjects } from "../../model/graph/progress.ts";
import type { TaskGroup } from "../../model/graph/task-groups.ts";
import { ownWords } from "../../model/shareable.ts";
import { Alarm } from "../../platform/process/alarm.ts";
import { openAttempts } from "../../platform/store/attempts.ts";
import { readRun } from "../../platform/store/runs.ts";
import type { ActiveAttempt, Conclusion } from "../attempts/active-attempt.ts";
import { releaseSpentWork } from "../attempts/branches.ts";
import { adopt, claim } from "../attempts/claim.ts";
import { deliverReport, isOvertaken, settle } from "../attempts/conclude.ts";
import type { RunMode } from "../attempts/events.ts";
import { recover } from "../attempts/recovery.ts";
import type { Run } from "../attempts/run.ts";
import { afterError, carryOn, carryOut } from "../attempts/steps.ts";
import type { AgentPool } from "../attempts/turn.ts";
import type { Delivery } from "./delivery.ts";
import { Footprints } from "./footprints.ts";
import { overlap } from "./overlap.ts";
import { Parked } from "./parked.ts";
import { ReadyWork } from "./ready-work.ts";
import { progressOf } from "./scope.ts";
import { Slots } from "./slots.ts";
import { TargetTrials } from "./target-trials.ts";

const POLL_MS = 500;
const PRUNE_MS = 60_000;

export interface LoopOptions {
  grouped: boolean;
  /** Stay for new tasks when there is nothing to do. */
  watch: boolean;
  delivery: Delivery;
}

interface UnderWay {
  tasks: string[];
  /** Absent until the claim has succeeded, and once the attempt has ended. */
  active?: ActiveAttempt | undefined;
  hasEnded?: boolean;
  releaseSlot(): void;
}

/** Starts whatever is ready whenever a slot is free, until nothing more can happen. */
export class Loop {
  readonly #run: Run;
  readonly #agents: AgentPool;
  readonly #options: LoopOptions;
  readonly #slots: Slots;
  readonly #parked: Parked;
  readonly #trials: TargetTrials;
  readonly #alarm = new Alarm();
  readonly #footprints: Footprints;
  /** By the id of the task or section. */
  readonly #underWay = new Map<string, UnderWay>();
  readonly #ready: ReadyWork;
  /** The projects that it has tried to close. */
  readonly #closed = new Set<string>();
  #graph: TaskGraph | undefined;
  #mode: RunMode = "running";

  #prunedAt = Date.now();
  #failure: { error: unknown } | undefined;

  constructor(run: Run, agents: AgentPool, options: LoopOptions) {
    this.#run = run;
    this.#agents = agents;
    this.#options = options;
    this.#slots = new Slots(run.settings, agents.executor);
    this.#footprints = new Footprints(run.workspace);
    this.#ready = new ReadyWork(run.workspace.db, options.grouped);
    this.#parked = new Parked(run);
    this.#trials = new TargetTrials(run);
    run.queue.urgencyOf = (task) => this.#ready.chainAfter(task);
    run.signal.addEventListener("abort", () => this.#interrupt());
  }

  /** Nothing that it started is still under way when it settles. */
  async run(): Promise<void> {
    const { target, settings, emit } = this.#run;
    const jobs = this.#agents.executor.slots === undefined ? this.#slots.limit : settings.jobs;
    emit({ type: "start", target: target.name, route: target.route, verify: settings.verify, jobs });
    for (let isRoused = true; ; isRoused = await this.#alarm.wait(POLL_MS)) {
      const isExpectingMore = await this.#step(isRoused).catch((error) => this.#fail(error));
      if (!isExpectingMore && this.#underWay.size === 0 && !this.#alarm.hasRung) break;
    }
    if (this.#failure) throw this.#failure.error;
  }

  /** Returns whether there is something to wait for besides the attempts under way. `isRoused`: one of those has moved on. */
  async #step(isRoused: boolean): Promise<boolean> {
    const { workspace, target, queue, health, signal, emit, id } = this.#run;
    const { pace } = this.#agents;
    this.#forgetEnded();
    if (signal.aborted || this.#failure) {
      queue.reservations.expect((task) => this.#underWay.has(task));
      return false;
    }
    const recovered = await recover(workspace);
    if (recovered > 0) emit({ type: "notice", message: "Cleared up after a run that died." });

    const isIdle = !isRoused && recovered === 0 && (this.#underWay.size > 0 || this.#options.watch);
    const graph = await this.#readGraph(isIdle);
    const hasChanged = graph !== this.#graph;
    this.#graph = graph;
    if (hasChanged) emit({ type: "progress", ...progressOf(graph) });
    // If the tracker cannot answer now, the attempt asks again before it lands.
    for (const { active } of this.#underWay.values()) active?.notice(graph).catch(() => {});
    const open = openAttempts(workspace.db).filter(({ task }) => graph.nodes.has(task));
    const isPaused = readRun(workspace.db, id)?.paused === true;
    // With the target gone, every attempt would end in the same error.
    if (!isIdle) await target.tip();
    if (!isPaused) await this.#takeUpParked(graph, open);

    const mayStart = () => !isPaused && !pace.stopped && !pace.isBackingOff && !signal.aborted;
    const taken = [...this.#underWay.keys(), ...open.flatMap(({ task, tasks }) => [task, ...tasks])];
    const { admitted: ready, isWaiting } = this.#options.delivery.admit(
      graph,
      this.#ready.in(graph, taken, this.#underWay.size > 0),
      taken,
    );
    const willStart = (task: string) => mayStart() && !health.failure && ready.some((group) => group.task.id === task);
    queue.reservations.expect((task) => this.#underWay.has(task) || willStart(task));
    await this.#trials.tryIfDue(mayStart() && ready.length > 0);
    if (mayStart()) await this.#fillSlots(graph, this.#worthTrying(ready), open);
    if (hasChanged) await this.#closeProjects(graph);
    await this.#prune();
    this.#announce(
      isPaused ? "paused" : this.#options.watch && this.#underWay.size + ready.length === 0 ? "watching" : "running",
    );

    const isAwaited = (attempt: Attempt) =>
      holderOf(attempt) ? holderOf(attempt) !== id : this.#parked.isWorthWaitingFor(attempt);
    return !pace.stopped && (this.#options.watch || isPaused || isWaiting || ready.length > 0 || open.some(isAwaited));
  }

  /** Only before a reading of the tasks, which then shows whether such a task is ready again and should keep its slot. */
  #forgetEnded(): void {
    for (const [id, { hasEnded, releaseSlot }] of this.#underWay) {
      if (!hasEnded) continue;
      this.#underWay.delete(id);
      releaseSlot();
    }
  }

  async #readGraph(isIdle: boolean): Promise<TaskGraph> {
    const { graph } = this.#agents;
    const read = await (isIdle ? graph.recent() : graph.fresh());
    return (await this.#options.delivery.attend(read)) ? graph.fresh() : read;
  }

  /** While the target fails its own check, only work that mends it can land. */
  #worthTrying(ready: TaskGroup[]): TaskGroup[] {
    const { health } = this.#run;
    if (!health.failure) return ready;
    const next = ready.find(({ task }) => task.id === health.mender) ?? ready[0];
    if (!next || this.#underWay.size > 0) return [];
    health.mender = next.task.id;
    return [next];
  }

  async #fillSlots(graph: TaskGraph, ready: TaskGroup[], open: Attempt[]): Promise<void> {
    const { queue, settings, signal } = this.#run;
    const { reservations } = queue;
    // Work that waits for a task to land must not keep that task from starting.
    const hasRoomFor = ({ task }: TaskGroup) => {
      if (this.#agents.pace.isProbing) return this.#slots.used === 0;
      return (reservations.has(task.id) ? this.#slots.freeForAwaited : this.#slots.free(this.#underWay.size)) > 0;
    };
    if (ready.length === 0 || this.#slots.freeForAwaited <= 0) return;
    if (settings.avoidOverlap) await this.#footprints.refresh(graph);
    const busy = this.#footprints.of(
      [...this.#underWay.values(), ...open.filter(holderOf)].flatMap(({ tasks }) => tasks),
    );
    for (const group of ready) {
      const { id } = group.task;
      // Those that have been begun come first, and only they can have a reservation.
      if (signal.aborted || (!this.#ready.hasBegun(id) && !hasRoomFor(group))) return;
      const footprint = this.#footprints.of(group.members.map((member) => member.id));
      // It would lose again to a task that is to land before it.
      const mustWait = reservations.has(id) ? reservations.before(id).length > 0 : overlap(footprint, busy);
      if (mustWait || !hasRoomFor(group)) continue;
      // The last slot is kept a moment for a task that would otherwise wait much longer for one.
      const landing = this.#slots.freeForAwaited === 1 && !this.#ready.hasBegun(id) && queue.forecast;
      if (landing && this.#ready.isSoonOutranked(group.task, landing)) return;
      busy.push(...footprint);
      this.#start(group, graph);
    }
  }

  #start(group: TaskGroup, graph: TaskGraph): void {
    this.#launch(group.task.id, { tasks: group.members.map(({ id }) => id) }, async (freeSlot, underWay) => {
      const reserved = await this.#options.delivery.reserve(group);
      if (!reserved) return;
      const claimed = await claim(this.#run, group, reserved);
      if (!claimed) return this.#ready.decline(group.task.id);
      underWay.active = claimed.active;
      if (this.#run.signal.aborted) this.#interrupt();
      this.#ready.begin(group.task.id);
      await this.#conclude(claimed.active, carryOut(this.#agents, claimed, graph, freeSlot));
    });
  }

  async #takeUpParked(graph: TaskGraph, open: Attempt[]): Promise<void> {
    const { pace } = this.#agents;
    for (const attempt of open) {
      const { state } = attempt;
      const lacksAgent = state.name === "parked" && state.next === "reviewing" && (pace.stopped || pace.isBackingOff);
      const isOutside = graph.nodes.get(attempt.task)?.task.external || this.#underWay.has(attempt.task);
      const active = !lacksAgent && !isOutside && (await this.#parked.isDue(attempt)) && adopt(this.#run, attempt);
      if (!active) continue;
      this.#ready.begin(attempt.task);
      this.#launch(attempt.task, { tasks: attempt.tasks, active }, async (freeSlot) =>
        this.#conclude(active, state.name === "reporting" ? undefined : carryOn(this.#agents, active, freeSlot)),
      );
    }
  }

  #launch(
    id: string,
    start: Pick<UnderWay, "tasks" | "active">,
    steps: (freeSlot: () => void, underWay: UnderWay) => Promise<void>,
  ): void {
    const underWay: UnderWay = { ...start, releaseSlot: this.#slots.take() };
    const freeSlot = () => {
      underWay.releaseSlot();
      this.#alarm.ring();
    };
    this.#underWay.set(id, underWay);
    steps(freeSlot, underWay)
      .catch((error) => this.#fail(error))
      .finally(() => {
        underWay.active = undefined;
        underWay.hasEnded = true;
        this.#alarm.ring();
      });
  }

  /** With no steps left, the attempt is over and only its report is owed. */
  async #conclude(active: ActiveAttempt, steps: Promise<Conclusion> | undefined): Promise<void> {
    const conclusion = await steps?.catch((error) => afterError(active, error));

    if (conclusion) settle(active, conclusion);
    try {
      await deliverReport(active);
    } catch (error) {
      const { state } = active.attempt;
      if (state.name !== "reporting") throw error;
      active.move({ ...state, run: undefined });
      const message = `The tracker has not heard about ${active.attempt.task} yet, and will be told later. ${messageOf(error)}`;
      this.#run.emit({ type: "notice", message });
    }
    this.#agents.pace.recordEnd(active.attempt);
    this.#run.health.recordEnd(active.attempt);
  }

  async #closeProjects(graph: TaskGraph): Promise<void> {
    for (const { id } of closableProjects(graph)) {
      if (this.#closed.has(id)) continue;
      this.#closed.add(id);
      await this.#run.tracker
        .setTaskStatus(id, "done", ownWords`All its tasks have finished.`)
        .catch((error) => (isOvertaken(error) ? undefined : Promise.reject(error)));
      this.#alarm.ring();
    }
  }

  async #prune(): Promise<void> {
    if (Date.now() - this.#prunedAt < PRUNE_MS) return;
    this.#prunedAt = Date.now();
    await releaseSpentWork(this.#run.workspace);
  }

  #announce(mode: RunMode): void {
    if (mode !== this.#mode) this.#run.emit({ type: "mode", mode });
    this.#mode = mode;
  }

  #interrupt(): void {
    for (const { active } of this.#underWay.values()) {
      active?.callOff({ outcome: "interrupted", detail: "The run was interrupted." });
    }
    this.#alarm.ring();
  }

  /** The attempts under way may finish, but no more start. */
  #fail(error: unknown): false {
    this.#failure ??= { error };
    return false;
  }
}
