import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { buildGraph, type TaskGraph } from "../../model/graph/graph.ts";
import type { TaskTree } from "../../model/tracker.ts";

/** After reading a large backlog, leave the processor to the rest of the run for this many times as long. */
const REST_FACTOR = 4;
/** Rest is taken only once this much is owed, so that one costly reading, such as the first, holds nothing up. */
const MOST_OWED_MS = 1000;
/** A run that only waits reads its tracker so seldom that this takes one part in so many of its time. */
const IDLE_FACTOR = 100;
const LONGEST_IDLE_MS = 30_000;

/**
 * The tracker's tree as it changes. Those who ask at about the same time share one reading, and while the tree is the
 * same, so is the graph.
 */
export class LiveGraph {
  readonly #read: () => Promise<TaskGraph>;
  #known: { tree: TaskTree; graph: TaskGraph } | undefined;
  #next: Promise<TaskGraph> | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #readAt = 0;
  /** When the readings so far will have been rested for. */
  #restedAt = 0;
  /** The processor's time for the last reading. */
  #cost = 0;
  /** The same for the last two that nothing called for, counting one that gave the same tree as nothing. */
  #idleCosts = [0, 0];

  constructor(read: () => Promise<TaskTree>, onChange: (graph: TaskGraph) => void) {
    this.#read = async () => {
      const tree = await read();
      if (tree === this.#known?.tree) return this.#known.graph;
      const graph = buildGraph(tree);
      this.#known = { tree, graph };
      onChange(graph);
      return graph;
    };
  }

  /** From a reading that begins after this call. */
  fresh(): Promise<TaskGraph> {
    this.#next ??= this.#readSoon();
    return this.#next;
  }

  /** The same, unless this tracker is costly to read even when nothing has changed, and has been read lately. */
  async recent(): Promise<TaskGraph> {
    const known = this.#known?.graph;
    const idleMs = Math.min(IDLE_FACTOR * Math.min(...this.#idleCosts), LONGEST_IDLE_MS);
    if (known && performance.now() < this.#readAt + idleMs) return known;
    const graph = await this.fresh();
    this.#idleCosts = [graph === known ? 0 : this.#cost, ...this.#idleCosts.slice(0, 1)];
    return graph;
  }

  async #readSoon(): Promise<TaskGraph> {
    await this.#last;
    const rest = this.#restedAt - MOST_OWED_MS - performance.now();
    if (rest > 0) await sleep(rest);
    this.#next = undefined;
    const before = performance.eventLoopUtilization();
    const reading = this.#read();
    this.#last = reading.catch(() => {});
    const graph = await reading;
    this.#readAt = performance.now();
    this.#cost = performance.eventLoopUtilization(before).active;
    this.#restedAt = Math.max(this.#restedAt + this.#cost, this.#readAt) + REST_FACTOR * this.#cost;
    return graph;
  }
}
