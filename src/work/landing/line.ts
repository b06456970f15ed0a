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

/** The first that can go on the stack now. A suspect will most likely wait for a person, so it holds up no other work. */
export function nextToStack(line: Line): Entry | undefined {
  const { waiting, stacked } = line;
  const standsBack = ({ passedBy = MOST_PASSED_BY }: Entry) => passedBy < MOST_PASSED_BY;
  const next = firstToFit(
    waiting.filter((entry) => !standsBack(entry)),
    line,
  );
  return next || !stacked.every(standsBack) ? next : firstToFit(waiting.filter(standsBack), line);
}

function firstToFit(entries: Entry[], { stacked, reservations }: Line): Entry | undefined {
  const doubted = stacked.at(-1)?.party;
  const awaited: string[] = [];
  for (const entry of entries) {
    const ahead = reservations.before(entry.task, entry.paths);
    if (ahead.some((task) => !stacked.some((each) => each.task === task))) continue;
    if (entry.mustStandFirst) return stacked.length === 0 ? entry : undefined;
    if (stacked.some(({ paths }) => share(entry.contested, paths))) awaited.push(...entry.contested);
    // What is put on top of work in doubt would most likely have to be put on again.
    else if (!share(awaited, entry.paths)) return doubted && doubted !== entry.party ? undefined : entry;
  }
  return undefined;
}
