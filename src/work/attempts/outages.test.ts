import { expect, onTestFinished, test, vi } from "vitest";
import { Outages } from "./outages.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const GIVE_UP = AbortSignal.abort();

function outagesWith(fallback: string[] = []) {
  vi.useFakeTimers({ now: 0, toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const stops = [];
  const outages = new Outages({
    ...{ own: { agent: "own" }, fallback, backoffMs: MINUTE / 2, notify() {} },
    stop: (reason) => stops.push(reason),
    isStopped: () => stops.length > 0,
  });
  /** Whoever is free now. */
  const book = (wanted = {}) => outages.book(wanted, GIVE_UP);
  const who = async (wanted?) => {
    const booking = await book(wanted);
    booking?.release();
    return booking && (booking.choice.agent ?? "own");
  };
  return { outages, stops, book, who };
}

test("a stated reset is waited for however far off, and then one turn tries until it is seen to work", async () => {
  const { book, who, stops } = outagesWith();
  (await book()).fail({ kind: "limited", until: 100 * HOUR }, "");
  vi.setSystemTime(100 * HOUR - 1);
  expect(await who()).toBeUndefined();
  vi.setSystemTime(100 * HOUR);
  const probe = await book();
  expect(await who()).toBeUndefined();
  probe.confirm();
  expect([await who(), stops]).toEqual(["own", []]);
});

test.each([
  ["no reset", () => undefined],
  ["a reset that never comes true", () => Date.now() + 1000],
])("a limit with %s is tried for over five hours, and no longer than six", async (_, until) => {
  const { book, stops } = outagesWith();
  for (; stops.length === 0 && Date.now() < 7 * HOUR; vi.setSystemTime(Date.now() + MINUTE / 2)) {
    const booking = await book();
    booking?.confirm();
    booking?.fail({ kind: "limited", until: until() }, "Used up.");
  }
  expect(Math.floor(Date.now() / HOUR)).toBe(5);
  expect(stops).toEqual(["The agent is still rate limited after 25 waits. Used up."]);
});

test("turns that were under way together count as one, whichever way they end", async () => {
  const { book, who } = outagesWith();
  const [first, second, third] = [await book(), await book(), await book()];
  first.fail({ kind: "unreachable" }, "");
  second.fail({ kind: "unreachable" }, "");
  third.succeed();
  expect(await who()).toBeUndefined();
  vi.setSystemTime(MINUTE / 2);
  expect(await who()).toBe("own");
});

test("fallbacks are taken in order, the run's own agent comes back, and only the loss of all stops the run", async () => {
  const { outages, book, who, stops } = outagesWith(["own", "second", "third"]);
  (await book()).fail({ kind: "limited", until: HOUR }, "");
  expect([await who(), outages.isWaiting, outages.isInDoubt]).toEqual(["second", false, false]);
  (await book()).fail({ kind: "unusable" }, "");
  (await book()).fail({ kind: "unusable" }, "");
  expect([await who(), outages.isWaiting, stops]).toEqual([undefined, true, []]);
  vi.setSystemTime(HOUR);
  expect(await who()).toBe("own");
  (await book()).fail({ kind: "unusable" }, "Logged out.");
  expect(stops).toEqual(["Logged out."]);
});

test("another agent's or model's limit does not hold up the run's own", async () => {
  const { outages, book, who } = outagesWith();
  (await book({ model: "large" })).fail({ kind: "limited" }, "");
  expect([await who({ model: "large" }), await who(), outages.isWaiting]).toEqual([undefined, "own", false]);
});
