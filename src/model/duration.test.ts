import { expect, test } from "vitest";
import { parseDuration } from "./duration.ts";

test.each([
  ["250ms", 250],
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  [" 1.5 Hours ", 5_400_000],
  ["2 mins 5 secs", 125_000],
  ["1w1d", 691_200_000],
])("%s is %i ms", (text, milliseconds) => expect(parseDuration(text)).toBe(milliseconds));

test.each(["", "30", "0s", "-5m", "1 month", "1,5h", "5m or so"])('"%s" is refused', (text) => {
  expect(() => parseDuration(text)).toThrow("is not a length of time");
});
