import { availableParallelism } from "node:os";
import { ATTEMPT_MEMORY } from "../../model/graph/concurrency.ts";
import { median } from "../../model/median.ts";
import type { Settings } from "../../platform/project/settings.ts";

/** A commit is brief, and takes no lane. What runs `alone` has the machine to itself. */
export type Use = "commit" | "check" | "alone";

/** What else went on while it ran. */
export interface Company {
  /** The most checks at once, counting itself. */
  checks: number;
  wasAlone: boolean;
}

interface Runner extends Company {
  use: Use;
  start(): void;
}

/** Each has a worktree to be set up, and the later a batch is, the likelier that one before it fails. */
const MOST_LANES = 4;
const MOST_SAMPLES = 5;
/** One more lane must get this much more done in the same time. */
const LEAST_GAIN = 1.1;

export function mostLanes({ jobs, weight }: Pick<Settings, "jobs" | "weight">): number {
  const room = Math.min(availableParallelism(), process.availableMemory() / ATTEMPT_MEMORY) / weight;
  return Math.min(Math.floor(room), jobs ?? MOST_LANES, MOST_LANES);
}

/** Says how many checks may run at once: as many as there are cores for, while that is seen to be quicker and harmless. */
export class Lanes {
  #most: number;
  readonly #waiting: Runner[] = [];
  readonly #running = new Set<Runner>();
  /** How long the project's check has lately taken, by how many ran at once. */
  readonly #times = new Map<number, number[]>();

  constructor(most: number) {
    this.#most = Math.max(1, most);
  }

  get count(): number {
    let count = 1;
    while (count < this.#most && this.#isQuickerWith(count + 1)) count++;
    return count;
  }

  /** Checks get in each other's way, as when they share a port or a database. */
  narrow(): void {
    this.#most = 1;
  }

  record({ checks }: Company, ms: number): void {
    this.#times.set(checks, [...(this.#times.get(checks) ?? []), ms].slice(-MOST_SAMPLES));
  }

  /** Waits its turn. `company` is kept up to date while `work` runs. */
  async run<T>(use: Use, work: (company: Company) => Promise<T>): Promise<T> {
    const runner: Runner = { use, checks: 0, wasAlone: true, start() {} };
    await new Promise<void>((start) => {
      this.#waiting.push(Object.assign(runner, { start }));
      this.#admit();
    });
    try {
      return await work(runner);
    } finally {
      this.#running.delete(runner);
      this.#admit();
    }
  }

  #admit(): void {
    for (const runner of [...this.#waiting]) {
      const others = [...this.#running];
      if (others.some(({ use }) => use === "alone") || (runner.use === "alone" && others.length > 0)) return;
      const checks = others.filter(({ use }) => use === "check").length + Number(runner.use !== "commit");
      if (runner.use === "check" && checks > this.count) continue;
      this.#waiting.splice(this.#waiting.indexOf(runner), 1);
      this.#running.add(runner);
      for (const each of this.#running) {
        each.checks = Math.max(each.checks, checks);
        each.wasAlone &&= others.length === 0;
      }
      runner.start();
    }
  }

  /** Until it has been seen to be no quicker, it is taken to be. */
  #isQuickerWith(count: number): boolean {
    const [fewer = [], more = []] = [this.#times.get(count - 1), this.#times.get(count)];
    if (fewer.length === 0 || more.length < MOST_SAMPLES) return true;
    return count / median(more) >= (LEAST_GAIN * (count - 1)) / median(fewer);
  }
}
