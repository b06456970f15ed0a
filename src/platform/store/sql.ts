export const FINISHED = "status IN ('done', 'cancelled')";

/** Takes a JSON array as its one parameter, so that a statement is the same for any number of values. */
export const AMONG = "IN (SELECT value FROM json_each(?))";

/** A time as `isoTime` writes it. */
export function iso(column: string): string {
  return `replace(strftime('%Y-%m-%dT%H:%M:%fZ', ${column} / 1000.0, 'unixepoch'), '.000Z', 'Z')`;
}
