import type { ParsedComponents } from "chrono-node";
import { casual } from "chrono-node/en";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

const AMOUNT =
  /(\d+(?:\.\d+)?) ?(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])/gi;
const LENGTH = new RegExp(`^(?:${AMOUNT.source}(?:,| |and)*)+`, "i");

/** What comes just before the time, in a sentence or as the name of a field. */
const CUE =
  /(?:resets?|try again|retry|regain access|available again|limit reached(?=\|))(?:[ _-]?(?:after|at|on|in|delay|seconds|about)(?![a-z]))*[\s"'\\:=|~]*/gi;
const ZONE = /\(([A-Za-z_]+(?:\/[\w+-]+)+)\)/;

/** A limit may outlast its stated minute. A time of day that has only just gone by does not mean tomorrow. */
const JUST_PAST_MS = 15 * MINUTE;
/** No allowance is for longer than a month, so a later time has been misread. */
const FURTHEST_MS = 35 * DAY;

/** When a provider's message says that a limit ends, in milliseconds since 1970. With no time zone, it is this machine's. */
export function resetTimeIn(message: string, now = Date.now()): number | undefined {
  const times = [...message.matchAll(CUE)].map(({ 0: cue, index }) => {
    const [rest = ""] = message.slice(index + cue.length, index + cue.length + 80).split("\n");
    return afterLength(rest, now) ?? fromNumber(cue, rest, now) ?? fromDate(rest, now);
  });
  return times.find((time) => time !== undefined && time > now && time < now + FURTHEST_MS);
}

/** "5h3m2s", or "4 days 20 hours 9 minutes". */
function afterLength(text: string, now: number): number | undefined {
  const amounts = [...(LENGTH.exec(text)?.[0].toLowerCase() ?? "").matchAll(AMOUNT)];
  const lengths = amounts.map(([, amount, unit = ""]) => Number(amount) * (UNITS[unit] ?? UNITS[unit.charAt(0)] ?? 0));
  return lengths.length > 0 ? lengths.reduce((sum, length) => sum + length, now) : undefined;
}

/** A Unix time, or the seconds of a `Retry-After`. */
function fromNumber(cue: string, text: string, now: number): number | undefined {
  const [digits] = /^\d+(?![\w:/-])/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  if (digits.length >= 10) return Number(digits) * (digits.length === 10 ? SECOND : 1);
  return /retry-after|seconds/i.test(cue) ? now + Number(digits) * SECOND : undefined;
}

function fromDate(text: string, now: number): number | undefined {
  const zone = knownZone(ZONE.exec(text)?.[1]);
  const earliest = now - JUST_PAST_MS;
  const read = (timezone: number) =>
    casual
      .parse(text, { instant: new Date(earliest), timezone }, { forwardDate: true })
      .find(({ index }) => index === 0);
  const stated = read(offsetAt(earliest, zone))?.start;
  if (!stated) return undefined;
  const offset = stated.isCertain("timezoneOffset") ? (stated.get("timezoneOffset") ?? 0) : undefined;
  if (offset !== undefined) return wallTime(read(offset)?.start ?? stated) - offset * MINUTE;
  // The clocks may change before then.
  const wall = wallTime(stated);
  return wall - offsetAt(wall - offsetAt(wall, zone) * MINUTE, zone) * MINUTE;
}

/** What the clock on the wall will show, as if that were UTC. A day with no hour begins at midnight. */
function wallTime(stated: ParsedComponents): number {
  const [year = 0, month = 1, day = 1] = (["year", "month", "day"] as const).map((part) => stated.get(part) ?? 0);
  const time = (["hour", "minute", "second", "millisecond"] as const).map((part) =>
    stated.isCertain(part) ? (stated.get(part) ?? 0) : 0,
  );
  return Date.UTC(year, month - 1, day, ...time);
}

/** In minutes east of Greenwich. */
function offsetAt(time: number, timeZone: string | undefined): number {
  const named = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }).format(time);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(named) ?? [];
  return (sign === "-" ? -1 : 1) * (60 * Number(hours) + Number(minutes));
}

function knownZone(timeZone: string | undefined): string | undefined {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
