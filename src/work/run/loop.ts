import type { Attempt } from "../../model/attempt.ts";
import { messageOf } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { linksOf } from "../../model/graph/graph.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { closableProjects } from "../../model/graph/progress.ts";
import { readyUnits, type Unit } from "../../model/graph/task-groups.ts";
import { openAttempts } from "../../platform/store/attempts.ts";
import { readRun } from "../../platform/store/runs.ts";
import type { Assignment, Ending } from "../attempts/assignment.ts";
import { pruneBranches } from "../attempts/branches.ts";
import { adopt, claim } from "../attempts/claim.ts";
import { conclude, deliverReport, isOvertaken } from "../attempts/conclude.ts";
import { carryOn, carryOut } from "../attempts/course.ts";
import type { RunMode } from "../attempts/events.ts";
import { recover } from "../attempts/recovery.ts";
import type { Run } from "../attempts/run.ts";
import type { Crew } from "../attempts/turn.ts";
import { Alarm } from "./alarm.ts";
import { Footprints } from "./footprints.ts";
import { overlap } from "./overlap.ts";
import { Parked } from "./parked.ts";
import { progressOf } from "./scope.ts";
import { Slots } from "./slots.ts";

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
  assignment?: Assignment;
}

/** Starts whatever is ready whenever a slot is free, until nothing more can happen. */
export class Loop {
  readonly #run: Run;
  readonly #crew: Crew;
  readonly #options: LoopOptions;
  readonly #slots: Slots;
  readonly #parked: Parked;
  readonly #alarm = new Alarm();
  readonly #footprints: Footprints;
  /** By the id of the task or section. */
  readonly #underWay = new Map<string, UnderWay>();
  readonly #begun = new Set<string>();
  readonly #declinedUntil = new Map<string, number>();
  #mode: RunMode = "running";
  #prunedAt = Date.now();
  #failure: { error: unknown } | undefined;

  constructor(run: Run, crew: Crew, options: LoopOptions) {
    this.#run = run;
    this.#crew = crew;
    this.#options = options;
    this.#slots = new Slots(run.settings, crew.executor);
    this.#footprints = new Footprints(run.workspace);
    this.#parked = new Parked(run);
    run.signal.addEventListener("abort", () => this.#interrupt());
  }

  /** Nothing that it started is still under way when it settles. */
  async run(): Promise<void> {
    const { target, settings, emit } = this.#run;
    const jobs = this.#crew.executor.slots === undefined ? this.#slots.limit : settings.jobs;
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
    const { workspace, settings, signal, emit, id } = this.#run;
    const { pace } = this.#crew;
    if (signal.aborted || this.#failure) return false;
    if ((await recover(workspace, settings)) > 0)
      emit({ type: "notice", message: "Cleared up after a run that died." });

    const graph = await this.#crew.graph.fresh();
    emit({ type: "progress", ...progressOf(graph) });
    // If the tracker cannot answer now, the attempt asks again before it lands.
    for (const { assignment } of this.#underWay.values()) assignment?.notice(graph).catch(() => {});
    const open = openAttempts(workspace.db).filter(({ task }) => graph.nodes.has(task));
    const isPaused = readRun(workspace.db, id)?.paused === true;
    if (!isPaused) await this.#takeUpParked(graph, open);
    const mayStart = !isPaused && !pace.stopped && !pace.isBackingOff && !signal.aborted;
    const ready = this.#unclaimed(graph, open);
    if (mayStart) await this.#fillSlots(graph, ready, open);
    await this.#tidy(graph);
    this.#announce(
      isPaused ? "paused" : this.#options.watch && this.#underWay.size + ready.length === 0 ? "watching" : "running",
    );

    const isAwaited = (attempt: Attempt) =>
      attempt.run ? attempt.run !== id : this.#parked.isWorthWaitingFor(attempt);
    return !pace.stopped && (this.#options.watch || isPaused || ready.length > 0 || open.some(isAwaited));
  }

  /** A task that has been begun comes first, while its work is still close to the target. */
  #unclaimed(graph: TaskGraph, open: Attempt[]): Unit[] {
    const taken = new Set([...this.#underWay.keys(), ...open.flatMap(({ task, tasks }) => [task, ...tasks])]);
    const isFree = ({ id }: { id: string }) => !taken.has(id) && (this.#declinedUntil.get(id) ?? 0) <= Date.now();
    // Children that an agent adds to its task build on its work, so they wait for that attempt to end.
    const isUnderAttempt = (id: string) => ancestorsOf(linksOf(graph), id).some((above) => taken.has(above));
    const units = readyUnits(graph, this.#options.grouped).filter(
      ({ task, members }) => [task, ...members].every(isFree) && !isUnderAttempt(task.id),
    );
    const whole = units.filter((unit) => unit.whole);
    // Part of a section is taken only when nothing else could make the rest of it ready.
    const chosen = whole.length > 0 || this.#underWay.size > 0 ? whole : units;
    return chosen.sort((a, b) => Number(this.#begun.has(b.task.id)) - Number(this.#begun.has(a.task.id)));
  }

  async #fillSlots(graph: TaskGraph, ready: Unit[], open: Attempt[]): Promise<void> {
    const room = () => (this.#crew.pace.isProbing ? 1 - this.#slots.used : this.#slots.free(this.#underWay.size));
    if (ready.length === 0 || room() <= 0) return;
    const { avoidOverlap } = this.#run.settings;
    if (avoidOverlap) await this.#footprints.refresh(graph);
    const busy = this.#footprints.of(
      [...this.#underWay.values(), ...open.filter(({ run }) => run)].flatMap(({ tasks }) => tasks),
    );
    for (const unit of ready) {
      if (room() <= 0 || this.#run.signal.aborted) return;
      const footprint = this.#footprints.of(unit.members.map(({ id }) => id));
      if (avoidOverlap && overlap(footprint, busy)) continue;
      busy.push(...footprint);
      this.#start(unit, graph);
    }
  }

  #start(unit: Unit, graph: TaskGraph): void {
    const underWay: UnderWay = { tasks: unit.members.map(({ id }) => id) };
    this.#launch(unit.task.id, underWay, async (freeSlot) => {
      const claimed = await claim(this.#run, unit);
      if (!claimed) return void this.#declinedUntil.set(unit.task.id, Date.now() + DECLINED_MS);
      underWay.assignment = claimed.assignment;
      if (this.#run.signal.aborted) this.#interrupt();
      this.#begun.add(unit.task.id);
      await this.#conclude(claimed.assignment, await carryOut(this.#crew, claimed, graph, freeSlot));
    });
  }

  async #takeUpParked(graph: TaskGraph, open: Attempt[]): Promise<void> {
    const { pace } = this.#crew;
    for (const attempt of open) {
      const lacksAgent = attempt.stage === "reviewing" && !attempt.report && (pace.stopped || pace.isBackingOff);
      const isOutside = graph.nodes.get(attempt.task)?.task.external || this.#underWay.has(attempt.task);
      const assignment = !lacksAgent && !isOutside && (await this.#parked.isDue(attempt)) && adopt(this.#run, attempt);
      if (!assignment) continue;
      this.#launch(attempt.task, { tasks: attempt.tasks, assignment }, async (freeSlot) =>
        this.#conclude(assignment, attempt.report ? undefined : await carryOn(this.#crew, assignment, freeSlot)),
      );
    }
  }

  #launch(id: string, underWay: UnderWay, course: (freeSlot: () => void) => Promise<void>): void {
    const release = this.#slots.take();
    const freeSlot = () => {
      release();
      this.#alarm.ring();
    };
    this.#underWay.set(id, underWay);
    course(freeSlot)
      .catch((error) => this.#fail(error))
      .finally(() => {
        this.#underWay.delete(id);
        freeSlot();
      });
  }

  /** Without an ending, the attempt has had one and only its report is owed. */
  async #conclude(assignment: Assignment, ending: Ending | undefined): Promise<void> {
    try {
      await (ending ? conclude(assignment, ending) : deliverReport(assignment));
    } catch (error) {
      if (!assignment.attempt.report) throw error;
      assignment.update({ run: null });
      const message = `The tracker has not heard about ${assignment.attempt.task} yet, and will be told later. ${messageOf(error)}`;
      this.#run.emit({ type: "notice", message });
    }
    this.#footprints.learnFrom(assignment.attempt);
    this.#crew.pace.recordEnd(assignment.attempt);
  }

  async #tidy(graph: TaskGraph): Promise<void> {
    for (const { id } of closableProjects(graph)) {
      if (this.#declinedUntil.has(id)) continue;
      this.#declinedUntil.set(id, 0);
      await this.#run.tracker
        .setTaskStatus(id, "done", "All its tasks have finished.")
        .catch((error) => (isOvertaken(error) ? undefined : Promise.reject(error)));
      this.#alarm.ring();
    }
    if (Date.now() - this.#prunedAt < PRUNE_MS) return;
    this.#prunedAt = Date.now();
    await pruneBranches(this.#run.workspace);
  }

  #announce(mode: RunMode): void {
    if (mode !== this.#mode) this.#run.emit({ type: "mode", mode });
    this.#mode = mode;
  }

  #interrupt(): void {
    for (const { assignment } of this.#underWay.values()) {
      assignment?.callOff({ outcome: "interrupted", detail: "The run was interrupted." });
    }
    this.#alarm.ring();
  }

  /** The attempts under way may finish, but no more start. */
  #fail(error: unknown): false {
    this.#failure ??= { error };
    return false;
  }
}
