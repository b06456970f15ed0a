import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { buildGraph, type TaskGraph } from "../../model/graph/graph.ts";
import type { Tracker } from "../../model/tracker.ts";

/** After reading a large backlog, leave the processor to the rest of the run for this many times as long. */
const REST_FACTOR = 4;

/** The tracker's tree as it changes. Those who ask at about the same time share one reading. */
export class LiveGraph {
  readonly #read: () => Promise<TaskGraph>;
  #next: Promise<TaskGraph> | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #restUntil = 0;

  constructor(tracker: Tracker, root: string | null, onRead: (graph: TaskGraph) => void) {
    this.#read = async () => {
      const graph = buildGraph(await tracker.getTaskTree(root));
      onRead(graph);
      return graph;
    };
  }

  /** From a reading that begins after this call. */
  fresh(): Promise<TaskGraph> {
    this.#next ??= this.#readSoon();
    return this.#next;
  }

  async #readSoon(): Promise<TaskGraph> {
    await this.#last;
    const rest = this.#restUntil - performance.now();
    if (rest > 0) await sleep(rest);
    this.#next = undefined;
    const before = performance.eventLoopUtilization();
    const reading = this.#read();
    this.#last = reading.catch(() => {});
    const graph = await reading;
    this.#restUntil = performance.now() + REST_FACTOR * performance.eventLoopUtilization(before).active;
    return graph;
  }
}
