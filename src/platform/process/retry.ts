import pRetry from "p-retry";
import { type AwakeTimer, startAwakeTimer } from "./awake-timer.ts";

/** `forMs` counts from the first failure, and leaves out time for which the machine sleeps. */
export type RetryPolicy = ({ tries: number } | { forMs: number }) & {
  /** Asked only when there is room for another try. */
  shouldRetry(error: Error): boolean;
  firstWaitMs?: number;
  /** Each wait is this many times the one before. */
  factor?: number;
  /** Cuts a wait short, and makes the next try the last. It never withholds a first try, or a result. */
  signal?: AbortSignal | undefined;
};

/** Makes a call until it succeeds, or else throws its last error. `call` is told how many tries have failed. */
export async function retry<T>(call: (failures: number) => Promise<T>, policy: RetryPolicy): Promise<T> {
  const { shouldRetry, firstWaitMs = 0, factor = 2, signal } = policy;
  // p-retry drops the result of a call during which its signal aborted, so it hears of an abort only between calls.
  const waiting = new AbortController();
  const stopWaiting = (): void => waiting.abort();
  let failures = 0;
  let timer: AwakeTimer | undefined;
  let isOutOfTime = false;
  const tryOnce = (): Promise<T> => {
    signal?.removeEventListener("abort", stopWaiting);
    return call(failures++);
  };
  try {
    return await pRetry(tryOnce, {
      retries: "tries" in policy ? policy.tries - 1 : Infinity,
      minTimeout: firstWaitMs,
      factor,
      signal: waiting.signal,
      shouldRetry: ({ error }) => {
        if (signal?.aborted || isOutOfTime || !shouldRetry(error)) return false;
        if ("forMs" in policy) timer ??= startAwakeTimer(policy.forMs, () => (isOutOfTime = true));
        signal?.addEventListener("abort", stopWaiting);
        return true;
      },
    });
  } catch (error) {
    if (waiting.signal.aborted) return tryOnce();
    throw error;
  } finally {
    timer?.stop();
  }
}
