import type { Links } from "./links.ts";
import { Steps, sortSteps, type TaskStep } from "./steps.ts";

/** Tasks that each wait for the next. The first is repeated at the end. */
export type Cycle = string[];

/** The cycles that these tasks are in or wait behind: at least one for each group that is stuck, up to a hundred. */
export function findCycles(links: Links, ids: Iterable<string>): Cycle[] {
  return asCycles(sortSteps(links, ids).cycles);
}

/** A shortest cycle through this task. It looks only at what the task waits for, so it suits checking one change. */
export function findCycleThrough(links: Links, id: string): Cycle | undefined {
  const steps = new Steps(links);
  const loop = loopBackTo(steps, steps.get(id, "start")) ?? loopBackTo(steps, steps.get(id, "finish"));
  return loop && asCycles([loop])[0];
}

export function describeCycle(cycle: Cycle): string {
  const shown = cycle.length > 24 ? [...cycle.slice(0, 12), `(${cycle.length - 20} more)`, ...cycle.slice(-8)] : cycle;
  return shown.join(" → ");
}

export function describeDeadlock(cycle: Cycle): string {
  return `These tasks wait for each other, so none can start: ${describeCycle(cycle)}`;
}

/** A loop of parents shows up among both starts and finishes, and is reported once. */
export function asCycles(loops: TaskStep[][]): Cycle[] {
  const cycles = loops.map((loop) => {
    const ids = loop.map((step) => step.id);
    return [...ids, ...ids.slice(0, 1)].filter((id, index, all) => id !== all[index - 1]);
  });
  const closed = cycles.map((cycle) => (cycle.length === 1 ? [...cycle, ...cycle] : cycle));
  return [...new Map(closed.map((cycle) => [cycle.slice(1).sort().join("\0"), cycle])).values()];
}

function loopBackTo(steps: Steps, origin: TaskStep): TaskStep[] | undefined {
  const reachedFrom = new Map<TaskStep, TaskStep | undefined>([[origin, undefined]]);
  for (const step of reachedFrom.keys()) {
    for (const need of steps.needs(step)) {
      if (need === origin) {
        const loop: TaskStep[] = [];
        for (let back: TaskStep | undefined = step; back; back = reachedFrom.get(back)) loop.push(back);
        return loop.reverse();
      }
      if (!reachedFrom.has(need)) reachedFrom.set(need, step);
    }
  }
  return undefined;
}
