export interface AwakeTimer {
  /** Counts from nothing again. */
  restart(): void;
  stop(): void;
}

const TICKS = 20;
const LONGEST_TICK_MS = 1000;

/**
 * A time limit that leaves out the time for which the machine slept or the process was stopped. Clocks differ on
 * whether they count that, so it adds up short ticks, and takes a tick that comes far too late for a short one.
 */
export function startAwakeTimer(limitMs: number, onExpiry: () => void): AwakeTimer {
  const tickMs = Math.min(Math.ceil(limitMs / TICKS), LONGEST_TICK_MS);
  let countedMs = 0;
  let countedTo = performance.now();
  const ticking = setInterval(() => {
    const now = performance.now();
    countedMs += Math.min(now - countedTo, 2 * tickMs);
    countedTo = now;
    if (countedMs < limitMs) return;
    clearInterval(ticking);
    onExpiry();
  }, tickMs);
  return {
    restart() {
      [countedMs, countedTo] = [0, performance.now()];
    },
    stop: () => clearInterval(ticking),
  };
}
