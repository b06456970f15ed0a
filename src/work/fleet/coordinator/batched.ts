const MOST_AT_ONCE = 200;

/** Runs `work` once at a time, on all that has been asked for meanwhile. A trip to a git host costs the same for one branch as for many. */
export function batched<T>(work: (items: T[]) => Promise<void>): (...items: T[]) => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let gathering: T[] | undefined;
  return (...items) => {
    if (!gathering || gathering.length >= MOST_AT_ONCE) {
      const batch: T[] = [];
      const start = () => {
        if (gathering === batch) gathering = undefined;
        return work(batch);
      };
      gathering = batch;
      last = last.then(start, start);
    }
    gathering.push(...items);
    return last;
  };
}
