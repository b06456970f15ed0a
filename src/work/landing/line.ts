import type { Entry } from "./candidate.ts";
import { type Reservations, share } from "./reservations.ts";

/** The merge queue, as whatever is next to be stacked finds it. */
export interface Line {
  waiting: Entry[];
  stacked: Entry[];
  reservations: Reservations;
}

/** How many batches may land ahead of a suspect. */
const MOST_PASSED_BY = 4;

/**
 * The suspect to try before another batch begins. That holds up the queue, which costs the run nothing while agents have other
 * work to go on with. So it waits only for work that other tasks depend on.
 */
export function nextSuspect(line: Line, isUrgent: (entry: Entry) => boolean): Entry | undefined {
  const { waiting, stacked } = line;
  const suspects = waiting.filter(isSuspect);
  if (suspects.length === 0) return undefined;
  const isMoving = stacked.length > 0 || nextToStack(line) !== undefined;
  const standsBack = isMoving && [...stacked, ...waiting].some((entry) => !isSuspect(entry) && isUrgent(entry));
  return suspects.find(({ suspicion }) => !standsBack || suspicion.passedBy >= MOST_PASSED_BY);
}

export function isSuspect(entry: Entry): entry is Entry & { suspicion: object } {
  return typeof entry.suspicion === "object";
}

/** The first that can go on the stack now. */
export function nextToStack({ waiting, stacked, reservations }: Line): Entry | undefined {
  const doubted = stacked.at(-1)?.party;
  const awaited: string[] = [];
  for (const entry of waiting.filter((each) => !isSuspect(each))) {
    const ahead = reservations.before(entry.task, entry.paths);
    if (ahead.some((task) => !stacked.some((each) => each.task === task))) continue;
    if (entry.mustStandFirst) return stacked.length === 0 ? entry : undefined;
    if (stacked.some(({ paths }) => share(entry.contested, paths))) awaited.push(...entry.contested);
    // What is put on top of work in doubt would most likely have to be put on again.
    else if (!share(awaited, entry.paths)) return doubted && doubted !== entry.party ? undefined : entry;
  }
  return undefined;
}
