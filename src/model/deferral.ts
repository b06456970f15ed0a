import { isoTime } from "./task.ts";

/** A task that is blocked for this reason, followed by a time, opens again when that time comes. */
export const DEFERRED = "Deferred until ";

export function deferredUntil(time: number): string {
  return DEFERRED + isoTime(time);
}
