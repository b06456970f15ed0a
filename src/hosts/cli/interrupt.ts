const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs `work` with a signal that aborts on Ctrl-C or a request to end, so that it can clear up first, and one for a second. */
export async function interruptibly<T>(work: (signal: AbortSignal, again: AbortSignal) => Promise<T>): Promise<T> {
  const [first, second] = [new AbortController(), new AbortController()];
  const abort = () => (first.signal.aborted ? second : first).abort();
  for (const name of SIGNALS) process.on(name, abort);
  try {
    return await work(first.signal, second.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}
