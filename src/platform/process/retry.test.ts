import { getEventListeners } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { retry } from "./retry.ts";

const always = () => true;
const fail = async (failures) => {
  throw new Error(`Failure ${failures + 1}`);
};

/** When each try was made, on a clock that skips the waits. */
async function timesOfTries(policy) {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const times = [];
  const ended = retry((failures) => fail(times.push(Date.now()) && failures), { shouldRetry: always, ...policy });
  await Promise.all([expect(ended).rejects.toThrow("Failure"), vi.runAllTimersAsync()]);
  return times;
}

test("waits grow, and the tries are bounded by their number or by time", async () => {
  expect(await timesOfTries({ tries: 4, firstWaitMs: 500, factor: 4 })).toEqual([0, 500, 2500, 10_500]);
  expect(await timesOfTries({ forMs: 3000, firstWaitMs: 1000, factor: 1 })).toEqual([0, 1000, 2000, 3000]);
});

test("an error that will not pass is thrown at once", async () => {
  const shouldRetry = ({ message }) => message !== "Failure 2";
  await expect(retry(fail, { tries: 9, shouldRetry })).rejects.toThrow("Failure 2");
});

test("an abort withholds neither the first try nor a result", async () => {
  const policy = { tries: 9, shouldRetry: always };
  await expect(retry(fail, { ...policy, signal: AbortSignal.abort() })).rejects.toThrow("Failure 1");

  const stop = new AbortController();
  const succeedLate = async (failures) => (failures === 0 ? fail(0) : (stop.abort() ?? failures));
  expect(await retry(succeedLate, { ...policy, signal: stop.signal })).toBe(1);
});

test("an abort ends a wait with one last try", async () => {
  const stop = new AbortController();
  const shouldRetry = () => Boolean(setImmediate(() => stop.abort()));
  const policy = { tries: 9, firstWaitMs: 3_600_000, shouldRetry, signal: stop.signal };
  await expect(retry(fail, policy)).rejects.toThrow("Failure 2");
  expect(getEventListeners(stop.signal, "abort")).toEqual([]);
});
