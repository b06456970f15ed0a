import { CoppiceError } from "./errors.ts";

const PART =
  /(\d+(?:\.\d+)?) ?(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z]) ?/g;
const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Milliseconds in `90s`, `30m` or `1h30m`. A bare number is refused: it could be any unit. */
export function parseDuration(text: string): number {
  const typed = text.trim().toLowerCase();
  const parts = typed.replace(PART, "") === "" ? [...typed.matchAll(PART)] : [];
  const milliseconds = parts.reduce(
    (sum, [, amount, unit = ""]) => sum + Number(amount) * (MILLISECONDS[unit] ?? MILLISECONDS[unit.charAt(0)] ?? 0),
    0,
  );
  if (milliseconds) return Math.round(milliseconds);
  throw new CoppiceError("invalid_input", `"${text}" is not a length of time. Write it like 90s, 30m or 2h.`);
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 10_000) return `${(milliseconds / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${`${seconds % 60}`.padStart(2, "0")}s`;
  return `${Math.floor(seconds / 3600)}h${`${Math.floor(seconds / 60) % 60}`.padStart(2, "0")}m`;
}

/** A moment, given as how long ago it was or as a date. A date with no zone is this machine's. */
export function parseSince(text: string): number {
  const date = /^\d{4}-\d\d-\d\d(.*)$/.exec(text.trim());
  if (/^\s*[\d.]/.test(text) && !date) return Date.now() - parseDuration(text);
  const time = date ? Date.parse(date[1] ? date[0] : `${date[0]}T00:00`) : Number.NaN;
  if (Number.isNaN(time))
    throw new CoppiceError(
      "usage",
      `"${text}" is not a date. Write it like 2026-12-24 or 2026-12-24T18:00, or how long ago, like 2d.`,
    );
  if (time > Date.now()) throw new CoppiceError("usage", `${text} is still to come.`);
  return time;
}
