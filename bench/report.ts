/** What could not be measured on this machine, each with its reason. */
export const leftOut: string[] = [];

export function leaveOut(what: string, reason: string): void {
  console.log(`Leaving out ${what}: ${reason}`);
  leftOut.push(`${what}: ${reason}`);
}

/** Prints one figure beside its target, which is an upper bound unless it says `atLeast`. */
export function report(what: string, value: number, unit: string, target?: number | { atLeast: number }): void {
  const figure = `${what.padEnd(66)} ${`${value.toFixed(value < 100 ? 2 : 0)}${unit}`.padStart(10)}`;
  if (target === undefined) console.log(figure);
  else if (typeof target === "number")
    console.log(`${figure}  ${value <= target ? "within" : "MISSES"} ${target}${unit}`);
  else console.log(`${figure}  ${value >= target.atLeast ? "reaches" : "MISSES"} ${target.atLeast}${unit}`);
}

/** A label with the time that stands behind a ratio. */
export function timed(what: string, ms: number): string {
  return `${what} (${ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`})`;
}
