import parse from "parse-duration";
import { CoppiceError } from "./errors.ts";

const DURATION = /^(\d+(\.\d+)? ?(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?)+$/i;

/** Milliseconds in `90s`, `30m` or `1h30m`. A bare number is refused: it could be any unit. */
export function parseDuration(text: string): number {
  const milliseconds = DURATION.test(text.trim()) ? parse(text) : null;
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
