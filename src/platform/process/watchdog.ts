import { formatDuration } from "../../model/duration.ts";
import { type AwakeTimer, startAwakeTimer } from "./awake-timer.ts";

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

/** Time for which the machine sleeps counts towards neither limit. */
export function startWatchdog({ signal, idleMs = Infinity, totalMs }: Limits): Watchdog {
  let interrupt: (interruption: Interruption) => void;
  const interrupted = new Promise<Interruption>((resolve) => {
    interrupt = resolve;
  });
  const limit = (milliseconds: number, what: string): AwakeTimer =>
    startAwakeTimer(milliseconds, () =>
      interrupt({ ending: "timed_out", reason: `was stopped ${what} ${formatDuration(milliseconds)}` }),
    );
  const total = limit(totalMs, "at its time limit of");
  const idle = limit(idleMs, "after being silent for");
  const cancel = (): void => interrupt(CANCELLED);
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  return {
    interrupted,
    feed: idle.restart,
    stop() {
      total.stop();
      idle.stop();
      signal.removeEventListener("abort", cancel);
    },
  };
}
