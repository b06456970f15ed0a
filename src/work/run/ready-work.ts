import { chainsWaiting, type Duration } from "../../model/graph/chains.ts";
import { linksOf, type TaskGraph } from "../../model/graph/graph.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { holdsOn } from "../../model/graph/readiness.ts";
import { readyGroups, type TaskGroup } from "../../model/graph/task-groups.ts";
import type { TreeTask } from "../../model/tracker.ts";
import type { Database } from "../../platform/store/database.ts";
import { durationsIn } from "../attempts/durations.ts";

/** How long to leave a task alone that the tree shows as ready but could not be claimed. */
const DECLINED_MS = 5000;
/** As a share of a task's own time, the longest that it waits for a more urgent one. */
const LONGEST_WAIT = 0.25;

/** What a run could start now, best first. It is worked out again only when something has changed. */
export class ReadyWork {
  readonly #db: Database;
  readonly #grouped: boolean;
  readonly #begun = new Set<string>();
  readonly #declinedUntil = new Map<string, number>();
  #all:
    | { graph: TaskGraph; groups: TaskGroup[]; duration: Duration<TreeTask>; chains?: Map<string, number> }
    | undefined;
  #free: { key: string; groups: TaskGroup[] } | undefined;

  constructor(db: Database, grouped: boolean) {
    this.#db = db;
    this.#grouped = grouped;
  }

  begin(id: string): void {
    this.#begun.add(id);
  }

  hasBegun(id: string): boolean {
    return this.#begun.has(id);
  }

  decline(id: string): void {
    this.#declinedUntil.set(id, Date.now() + DECLINED_MS);
  }

  /** `taken` are the tasks that some run has, and `isBusy` says that this one has any. */
  in(graph: TaskGraph, taken: string[], isBusy: boolean): TaskGroup[] {
    if (this.#all?.graph !== graph) {
      const duration = durationsIn(this.#db, graph);
      this.#all = { graph, groups: readyGroups(graph, this.#grouped, duration), duration };
      this.#free = undefined;
    }
    for (const [id, until] of this.#declinedUntil) if (until <= Date.now()) this.#declinedUntil.delete(id);
    const key = JSON.stringify([taken, [...this.#declinedUntil.keys()], isBusy]);
    if (this.#free?.key !== key)
      this.#free = { key, groups: this.#choose(graph, this.#all.groups, new Set(taken), isBusy) };
    return this.#free.groups;
  }

  /** The time that the longest chain of work which waits on this task will take. */
  chainAfter(id: string): number {
    const all = this.#all;
    if (all) all.chains ??= chainsWaiting(all.graph, all.duration).lengths;
    return all?.chains?.get(id) ?? 0;
  }

  /** Whether a landing that is due in a small part of this task's time will make one ready that would go before it. */
  isSoonOutranked({ id, priority }: TreeTask, { tasks, inMs }: { tasks: string[]; inMs: number }): boolean {
    const { graph, duration } = this.#all ?? {};
    const node = graph?.nodes.get(id);
    if (!graph || !duration || !node || inMs > duration(node) * LONGEST_WAIT) return false;
    const freed = tasks
      .flatMap((task) => graph.nodes.get(task)?.dependents ?? [])
      .filter((next) => holdsOn(graph, next).every(({ by }) => tasks.includes(by)))
      .flatMap((next) => graph.nodes.get(next)?.task ?? []);
    return freed.some(
      (next) => next.status === "open" && next.priority <= priority && this.chainAfter(next.id) > this.chainAfter(id),
    );
  }

  /** A task that has been begun comes first, while its work is still close to the target. */
  #choose(graph: TaskGraph, ready: TaskGroup[], taken: Set<string>, isBusy: boolean): TaskGroup[] {
    const isFree = ({ id }: { id: string }) => !taken.has(id) && !this.#declinedUntil.has(id);
    // Children that an agent adds to its task build on its work, so they wait for that attempt to end.
    const isUnderAttempt = (id: string) => ancestorsOf(linksOf(graph), id).some((above) => taken.has(above));
    const groups = ready.filter(({ task, members }) => [task, ...members].every(isFree) && !isUnderAttempt(task.id));
    const whole = groups.filter((group) => group.whole);
    // Part of a section is taken only when nothing else could make the rest of it ready.
    const chosen = whole.length > 0 || isBusy ? whole : groups;
    return chosen.sort((a, b) => Number(this.#begun.has(b.task.id)) - Number(this.#begun.has(a.task.id)));
  }
}
