import { rounds } from "./chains.ts";
import type { Graph } from "./graph.ts";

export interface Capacity {
  /** A worker limit that the user chose. It is not lowered for CPUs, memory or weight. */
  jobs?: number;
  cpus: number;
  /** In bytes, counting what this run's own attempts now use as free. */
  freeMemory: number;
  /** From 1 to 10: how heavy one attempt is. */
  weight?: number;
}

/** What an agent program takes, before the project's own tools. */
export const ATTEMPT_MEMORY = 512 * 1024 * 1024;

/** How many attempts to run at once: as many as the dependencies allow and the workers can take. At least 1. */
export function concurrency(graph: Graph, capacity: Capacity): number {
  let widest = 1;
  for (const round of rounds(graph)) widest = Math.max(widest, round.filter((task) => !task.external).length);
  return Math.min(widest, workerLimit(capacity));
}

export function workerLimit({ jobs, cpus, freeMemory, weight = 1 }: Capacity): number {
  return Math.max(1, jobs ?? Math.floor(Math.min(2 * cpus, freeMemory / ATTEMPT_MEMORY) / weight));
}
