import { formatDuration } from "../../model/duration.ts";

export interface Limits {
  signal: AbortSignal;
  /** Longest silence. */
  idleMs?: number;
  totalMs: number;
}

export interface Interruption {
  ending: "timed_out" | "cancelled";
  /** Completes "The command …". */
  reason: string;
}

export interface Watchdog {
  interrupted: Promise<Interruption>;
  /** Reports a sign of life. */
  feed(): void;
  stop(): void;
}

export const CANCELLED: Interruption = { ending: "cancelled", reason: "was cancelled" };

/** A longer delay would overflow, and the timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function startWatchdog({ signal, idleMs = Infinity, totalMs }: Limits): Watchdog {
  let interrupt: (interruption: Interruption) => void;
  const interrupted = new Promise<Interruption>((resolve) => {
    interrupt = resolve;
  });
  const limit = (milliseconds: number, what: string): NodeJS.Timeout =>
    setTimeout(
      () => interrupt({ ending: "timed_out", reason: `was stopped ${what} ${formatDuration(milliseconds)}` }),
      Math.min(milliseconds, LONGEST_TIMER_MS),
    );
  const total = limit(totalMs, "at its time limit of");
  const idle = limit(idleMs, "after being silent for");
  const cancel = (): void => interrupt(CANCELLED);
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  return {
    interrupted,
    feed: () => void idle.refresh(),
    stop() {
      clearTimeout(total);
      clearTimeout(idle);
      signal.removeEventListener("abort", cancel);
    },
  };
}
