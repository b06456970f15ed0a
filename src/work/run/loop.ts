import type { Attempt } from "../../model/attempt.ts";
import { holderOf } from "../../model/attempt-state.ts";
import { messageOf } from "../../model/errors.ts";
import { linksOf, type TaskGraph } from "../../model/graph/graph.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { closableProjects } from "../../model/graph/progress.ts";
import { readyGroups, type TaskGroup } from "../../model/graph/task-groups.ts";
import { ownWords } from "../../model/shareable.ts";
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
import { Alarm } from "./alarm.ts";
import { Footprints } from "./footprints.ts";
import { overlap } from "./overlap.ts";
import { Parked } from "./parked.ts";
import { progressOf } from "./scope.ts";
import { Slots } from "./slots.ts";
import { TargetTrials } from "./target-trials.ts";

const POLL_MS = 500;
const PRUNE_MS = 60_000;
/** How long to leave a task alone that the tree shows as ready but could not be claimed. */
const DECLINED_MS = 5000;

export interface LoopOptions {
  grouped: boolean;
  /** Stay for new tasks when there is nothing to do. */
  watch: boolean;
}

interface UnderWay {
  tasks: string[];
  /** Absent until the claim has succeeded. */
  active?: ActiveAttempt;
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
  readonly #begun = new Set<string>();
  readonly #declinedUntil = new Map<string, number>();
  #mode: RunMode = "running";
  #prunedAt = Date.now();
  #failure: { error: unknown } | undefined;

  constructor(run: Run, agents: AgentPool, options: LoopOptions) {
    this.#run = run;
    this.#agents = agents;
    this.#options = options;
    this.#slots = new Slots(run.settings, agents.executor);
    this.#footprints = new Footprints(run.workspace);
    this.#parked = new Parked(run);
    this.#trials = new TargetTrials(run);
    run.signal.addEventListener("abort", () => this.#interrupt());
  }

  /** Nothing that it started is still under way when it settles. */
  async run(): Promise<void> {
    const { target, settings, emit } = this.#run;
    const jobs = this.#agents.executor.slots === undefined ? this.#slots.limit : settings.jobs;
    emit({ type: "start", target: target.name, verify: settings.verify, jobs });
    for (;;) {
      const isExpectingMore = await this.#step().catch((error) => this.#fail(error));
      if (!isExpectingMore && this.#underWay.size === 0 && !this.#alarm.hasRung) break;
      await this.#alarm.wait(POLL_MS);
    }
    if (this.#failure) throw this.#failure.error;
  }

  /** Returns whether there is something to wait for besides the attempts under way. */
  async #step(): Promise<boolean> {
    const { workspace, target, signal, emit, id } = this.#run;
    const { pace } = this.#agents;
    if (signal.aborted || this.#failure) return false;
    if ((await recover(workspace)) > 0) emit({ type: "notice", message: "Cleared up after a run that died." });

    // With the target gone, every attempt would end in the same error.
    const [graph, tip] = await Promise.all([this.#agents.graph.fresh(), target.tip()]);
    emit({ type: "progress", ...progressOf(graph) });
    // If the tracker cannot answer now, the attempt asks again before it lands.
    for (const { active } of this.#underWay.values()) active?.notice(graph).catch(() => {});
    const open = openAttempts(workspace.db).filter(({ task }) => graph.nodes.has(task));
    const isPaused = readRun(workspace.db, id)?.paused === true;
    if (!isPaused) await this.#takeUpParked(graph, open);
    const mayStart = () => !isPaused && !pace.stopped && !pace.isBackingOff && !signal.aborted;
    const ready = this.#unclaimed(graph, open);
    await this.#trials.tryIfDue(tip, mayStart() && ready.length > 0);
    if (mayStart()) await this.#fillSlots(graph, this.#worthTrying(ready), open);
    await this.#tidy(graph);
    this.#announce(
      isPaused ? "paused" : this.#options.watch && this.#underWay.size + ready.length === 0 ? "watching" : "running",
    );

    const isAwaited = (attempt: Attempt) =>
      holderOf(attempt) ? holderOf(attempt) !== id : this.#parked.isWorthWaitingFor(attempt);
    return !pace.stopped && (this.#options.watch || isPaused || ready.length > 0 || open.some(isAwaited));
  }

  /** A task that has been begun comes first, while its work is still close to the target. */
  #unclaimed(graph: TaskGraph, open: Attempt[]): TaskGroup[] {
    const taken = new Set([...this.#underWay.keys(), ...open.flatMap(({ task, tasks }) => [task, ...tasks])]);
    const isFree = ({ id }: { id: string }) => !taken.has(id) && (this.#declinedUntil.get(id) ?? 0) <= Date.now();
    // Children that an agent adds to its task build on its work, so they wait for that attempt to end.
    const isUnderAttempt = (id: string) => ancestorsOf(linksOf(graph), id).some((above) => taken.has(above));
    const groups = readyGroups(graph, this.#options.grouped).filter(
      ({ task, members }) => [task, ...members].every(isFree) && !isUnderAttempt(task.id),
    );
    const whole = groups.filter((group) => group.whole);
    // Part of a section is taken only when nothing else could make the rest of it ready.
    const chosen = whole.length > 0 || this.#underWay.size > 0 ? whole : groups;
    return chosen.sort((a, b) => Number(this.#begun.has(b.task.id)) - Number(this.#begun.has(a.task.id)));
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
    const room = () => (this.#agents.pace.isProbing ? 1 - this.#slots.used : this.#slots.free(this.#underWay.size));
    if (ready.length === 0 || room() <= 0) return;
    const { avoidOverlap } = this.#run.settings;
    if (avoidOverlap) await this.#footprints.refresh(graph);
    const busy = this.#footprints.of(
      [...this.#underWay.values(), ...open.filter(holderOf)].flatMap(({ tasks }) => tasks),
    );
    for (const group of ready) {
      if (room() <= 0 || this.#run.signal.aborted) return;
      const footprint = this.#footprints.of(group.members.map(({ id }) => id));
      if (avoidOverlap && overlap(footprint, busy)) continue;
      busy.push(...footprint);
      this.#start(group, graph);
    }
  }

  #start(group: TaskGroup, graph: TaskGraph): void {
    const underWay: UnderWay = { tasks: group.members.map(({ id }) => id) };
    this.#launch(group.task.id, underWay, async (freeSlot) => {
      const claimed = await claim(this.#run, group);
      if (!claimed) return void this.#declinedUntil.set(group.task.id, Date.now() + DECLINED_MS);
      underWay.active = claimed.active;
      if (this.#run.signal.aborted) this.#interrupt();
      this.#begun.add(group.task.id);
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
      this.#launch(attempt.task, { tasks: attempt.tasks, active }, async (freeSlot) =>
        this.#conclude(active, state.name === "reporting" ? undefined : carryOn(this.#agents, active, freeSlot)),
      );
    }
  }

  #launch(id: string, underWay: UnderWay, steps: (freeSlot: () => void) => Promise<void>): void {
    const release = this.#slots.take();
    const freeSlot = () => {
      release();
      this.#alarm.ring();
    };
    this.#underWay.set(id, underWay);
    steps(freeSlot)
      .catch((error) => this.#fail(error))
      .finally(() => {
        this.#underWay.delete(id);
        freeSlot();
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
    this.#footprints.learnFrom(active.attempt);
    this.#agents.pace.recordEnd(active.attempt);
    this.#run.health.recordEnd(active.attempt);
  }

  async #tidy(graph: TaskGraph): Promise<void> {
    for (const { id } of closableProjects(graph)) {
      if (this.#declinedUntil.has(id)) continue;
      this.#declinedUntil.set(id, 0);
      await this.#run.tracker
        .setTaskStatus(id, "done", ownWords`All its tasks have finished.`)
        .catch((error) => (isOvertaken(error) ? undefined : Promise.reject(error)));
      this.#alarm.ring();
    }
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
