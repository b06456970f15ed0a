import type { AttemptSummary } from "../../../../app/queries/attempts.ts";

export interface Bar {
  attempt: AttemptSummary;
  from: number;
  /** When the agent finished. */
  to: number;
}

/**
 * By worker, in the order of their names. Another machine may run several agents at once, and has a row for each.
 * An agent that never finished is taken to have worked until `end`.
 */
export function lanesOf(attempts: AttemptSummary[], end: number): [worker: string, rows: Bar[][]][] {
  const bars = attempts.map((attempt): Bar => {
    const { turn, startedAt, endedAt = end } = attempt;
    return { attempt, from: turn?.from ?? startedAt, to: turn?.to ?? Math.min(endedAt, end) };
  });
  const lanes = new Map<string, Bar[][]>();
  for (const bar of bars.sort((a, b) => a.from - b.from)) {
    const worker = bar.attempt.turn?.worker ?? "";
    const rows = lanes.get(worker) ?? [];
    const free = rows.find((row) => (row.at(-1)?.to ?? 0) <= bar.from);
    if (free) free.push(bar);
    else lanes.set(worker, [...rows, [bar]]);
  }
  return [...lanes].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
}

const STEP_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200];
const MOST_TICKS = 7;

/** Round times from 0 to `span`, in milliseconds. */
export function ticksWithin(span: number): number[] {
  const step = STEP_SECONDS.map((seconds) => seconds * 1000).find((each) => span / each < MOST_TICKS) ?? span / 4;
  return Array.from({ length: Math.ceil(span / step) }, (_, index) => index * step);
}
