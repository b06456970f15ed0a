import { expect, onTestFinished, test, vi } from "vitest";
import { resetTimeIn } from "./reset-time.ts";

/** A Friday, two days before Europe's clocks go forward. It is 19:00 in Tokyo, where this machine is. */
const NOW = Date.parse("2027-03-26T10:00:00Z");

test.each([
  ["You've hit your session limit · resets 3pm (Europe/Berlin)", "2027-03-26T14:00:00"],
  ["You've hit your limit · resets 9:30am (Europe/Berlin)", "2027-03-27T08:30:00"],
  ["You've hit your limit · resets 12am (America/Los_Angeles)", "2027-03-27T07:00:00"],
  ["Your limit will reset at 6pm (Asia/Kolkata).", "2027-03-26T12:30:00"],
  ["You're out of extra usage · resets 11am (UTC)", "2027-03-26T11:00:00"],
  ["You're out of extra usage · resets 9am (UTC)", "2027-03-27T09:00:00"],
  ["You've hit your weekly limit · resets Mar 29, 9am (Europe/Berlin)", "2027-03-29T07:00:00"],
  ["You've hit your weekly limit · resets Mar 29 at 9:30am (America/Argentina/Salta)", "2027-03-29T12:30:00"],
  ["Weekly limit reached ∙ resets Mon 12:00am", "2027-03-28T15:00:00"],
  ["You've hit your monthly spend limit · resets Apr 1 (Etc/GMT+5)", "2027-04-01T05:00:00"],
  ["You will regain access on 2027-04-01 at 00:00 UTC.", "2027-04-01T00:00:00"],
  ["Claude AI usage limit reached|1806073200", "2027-03-26T15:00:00"],
  ["You've hit your usage limit. Try again at 11:05 PM.", "2027-03-26T14:05:00"],
  ["Upgrade to Pro, or try again at Apr 2nd, 2027 3:05 AM.", "2027-04-01T18:05:00"],
  ["Try again in 4 days 20 hours 9 minutes.", "2027-03-31T06:09:00"],
  ["Rate limit reached for gpt. Please try again in 6m0s.", "2027-03-26T10:06:00"],
  ["Please retry in 2.5s.", "2027-03-26T10:00:02.500"],
  ["Your quota will reset after 5h3m2s.", "2027-03-26T15:03:02"],
  ['{"retryDelay": "34s"}', "2027-03-26T10:00:34"],
  ['{"resets_in_seconds":120}', "2027-03-26T10:02:00"],
  ["Retry-After: 90", "2027-03-26T10:01:30"],
  ["The limit resets at 2027-03-26T12:00:05+01:00", "2027-03-26T11:00:05"],
  ["Access resets at 4:00 PM PST", "2027-03-27T00:00:00"],
])("%s", (message, time) => {
  inTokyo();
  expect(new Date(resetTimeIn(message, NOW))).toEqual(new Date(`${time}Z`));
});

test.each([
  "Rate limit exceeded. Try again later.",
  "You've hit your limit · resets 11am (Europe/Berlin)",
  "You've hit your limit · resets Mar 25, 9am (Europe/Berlin)",
  "Retry 3 of 10 failed at 5pm",
  "Connection reset by peer on Monday",
])("%j gives no time that is still to come", (message) => {
  inTokyo();
  expect(resetTimeIn(message, NOW + 20_000)).toBeUndefined();
});

function inTokyo() {
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(() => void vi.unstubAllEnvs());
}
