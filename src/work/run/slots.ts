import { availableParallelism } from "node:os";
import { ATTEMPT_MEMORY, type Capacity, workerLimit } from "../../model/graph/concurrency.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Executor } from "../attempts/executor.ts";

/** Work that waits for its check grows stale, so only this much may wait for each slot. */
const WAITING_PER_SLOT = 3;

/** Counts the agents at work against what can be taken at the moment. */
export class Slots {
  readonly #settings: Settings;
  readonly #executor: Pick<Executor, "slots">;
  #used = 0;

  constructor(settings: Settings, executor: Pick<Executor, "slots">) {
    this.#settings = settings;
    this.#executor = executor;
  }

  get used(): number {
    return this.#used;
  }

  get limit(): number {
    return workerLimit({
      ...capacityOf(this.#settings, this.#used),
      jobs: this.#settings.jobs ?? this.#executor.slots,
    });
  }

  /** How many more may start, with this many attempts under way in all. With one slot, each builds on the last. */
  free(underWay: number): number {
    const { limit } = this;
    return limit === 1 ? 1 - underWay : Math.min(limit - this.#used, limit * (1 + WAITING_PER_SLOT) - underWay);
  }

  /** The same for a task that waiting work waits for, and that must not be kept out by it. */
  get freeForAwaited(): number {
    return this.limit - this.#used;
  }

  /** Returns the way to give it back, which may be called more than once. */
  take(): () => void {
    let isHeld = true;
    this.#used++;
    return () => {
      if (isHeld) this.#used--;
      isHeld = false;
    };
  }
}

export function capacityOf({ jobs, weight }: Settings, running = 0): Capacity {
  return {
    jobs,
    weight,
    cpus: availableParallelism(),
    freeMemory: process.availableMemory() + running * ATTEMPT_MEMORY,
  };
}
