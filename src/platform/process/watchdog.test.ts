import { expect, onTestFinished, test, vi } from "vitest";
import { startWatchdog } from "./watchdog.ts";

const MINUTE = 60_000;

/** A watchdog on a clock that the test moves. While the machine sleeps, the clock goes on and no timer runs. */
function watch(limits) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let sleptMs = 0;
  vi.spyOn(performance, "now").mockImplementation(() => Date.now() + sleptMs);
  const watchdog = startWatchdog({ signal: new AbortController().signal, ...limits });
  let reason: string | undefined;
  watchdog.interrupted.then((interruption) => (reason = interruption.reason));
  return {
    feed: watchdog.feed,
    sleep: (minutes) => (sleptMs += minutes * MINUTE),
    run: (minutes) => vi.advanceTimersByTimeAsync(minutes * MINUTE).then(() => reason),
  };
}

test("a night's sleep counts towards neither limit, and the time before it still does", async () => {
  const { feed, sleep, run } = watch({ idleMs: 15 * MINUTE, totalMs: 20 * MINUTE });
  await run(10);
  sleep(600);
  expect(await run(4)).toBeUndefined();
  feed();
  expect(await run(5)).toBeUndefined();
  expect(await run(1)).toBe("was stopped at its time limit of 20m00s");
});
