import { isDeepStrictEqual } from "node:util";
import type { Attempt } from "../../model/attempt.ts";
import type { Run } from "../attempts/run.ts";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 10 * 60_000;

interface Tries {
  since: number;
  waitMs: number;
  notBefore: number;
}

/** Decides when to take up attempts that no run has: work that is yet to land, and reports that a tracker is yet to hear. */
export class Parked {
  readonly #run: Run;
  readonly #tries = new Map<string, Tries>();

  constructor(run: Run) {
    this.#run = run;
  }

  /** Whether to take it up now. Each time that it comes back, it waits twice as long. */
  async isDue(attempt: Attempt): Promise<boolean> {
    if (!this.#isOurs(attempt)) return false;
    const tries = this.#triesAt(attempt);
    if (Date.now() < tries.notBefore) return false;
    const isHeld = attempt.state.name === "held" && (await this.#run.target.obstacleTo(attempt.work?.paths ?? []));
    tries.notBefore = Date.now() + (isHeld ? FIRST_WAIT_MS : tries.waitMs);
    if (!isHeld) tries.waitMs = Math.min(2 * tries.waitMs, LONGEST_WAIT_MS);
    return !isHeld;
  }

  /** Whether a run with nothing else to do should stay for it. */
  isWorthWaitingFor(attempt: Attempt): boolean {
    return this.#isOurs(attempt) && Date.now() < this.#triesAt(attempt).since + this.#run.settings.landingWait;
  }

  /** Work is never landed on another branch than it was meant for, or without the check that it was to have. */
  #isOurs({ state, target, route, check }: Attempt): boolean {
    if (state.name === "reporting") return state.run === undefined;
    const isCheckable = check === undefined || this.#run.check !== undefined;
    return (
      (state.name === "parked" || state.name === "held") &&
      target === this.#run.target.name &&
      isDeepStrictEqual(route, this.#run.target.route) &&
      isCheckable &&
      this.#run.health.canLand
    );
  }

  #triesAt({ id }: Attempt): Tries {
    const tries = this.#tries.get(id) ?? { since: Date.now(), waitMs: FIRST_WAIT_MS, notBefore: 0 };
    this.#tries.set(id, tries);
    return tries;
  }
}
