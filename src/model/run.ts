/** A process, on any machine, that takes attempts from a queue. */
export interface FleetWorker {
  name: string;
  slots: number;
  busy: number;
}

export interface RunRecord {
  id: string;
  source: string;
  root?: string;
  target: string;

  /** How many more tasks its agents may add. */
  mayAdd: number;
  paused?: boolean;
  /** Someone has asked it to end. */
  mustStop?: boolean;
  /** It starts agents, where an `accept` or a `check` only lands or tries work. */
  hasAgents?: boolean;
  /** It died, and `endedAt` is when another process cleared up after it. */
  wasKilled?: boolean;
  /** Why it ended before it had done all that it could. */
  stopped?: string;
  /** Present when its attempts go to a queue. */
  workers?: FleetWorker[];
  startedAt: number;
  endedAt?: number;
}

/** Written before the target moves, and removed after, so that recovery knows what may be half done. */
export interface Landing {
  target: string;
  run: string;
  from: string;
  to: string;
  /** The checkout that is being fast-forwarded. */
  checkout?: string;
  /** The files that it changes, and that were not in that checkout beforehand. */
  absent?: string[];
  startedAt: number;
}
