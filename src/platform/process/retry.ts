import pRetry from "p-retry";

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
  const tryOnce = (): Promise<T> => {
    signal?.removeEventListener("abort", stopWaiting);
    return call(failures++);
  };
  try {
    return await pRetry(tryOnce, {
      ...("tries" in policy ? { retries: policy.tries - 1 } : { retries: Infinity, maxRetryTime: policy.forMs }),
      minTimeout: firstWaitMs,
      factor,
      signal: waiting.signal,
      shouldRetry: ({ error }) => {
        if (signal?.aborted || !shouldRetry(error)) return false;
        signal?.addEventListener("abort", stopWaiting);
        return true;
      },
    });
  } catch (error) {
    if (waiting.signal.aborted) return tryOnce();
    throw error;
  }
}
