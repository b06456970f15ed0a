import type { Attempt } from "../../model/attempt.ts";
import { endingOf } from "../../model/attempt-state.ts";
import { formatDuration } from "../../model/duration.ts";
import type { Usage } from "../../model/usage.ts";
import type { JobResult } from "./executor.ts";

const MOST_BACKOFFS = 7;

/** Errors that meet this many attempts in a row are the machine's. */
const MOST_ERRORS_IN_A_ROW = 5;

export interface PaceOptions {
  /** The first wait after a rate limit. Each in a row is twice as long. */
  backoffMs: number;
  budgetUsd: number | undefined;
  notify(message: string): void;
}

/** Whether more agents may be started, given what they have cost and how their provider answers. */
export class Pace {
  readonly #options: PaceOptions;
  readonly #costs = new Map<string, number>();
  readonly #silentAgents = new Set<string | undefined>();
  #spent = 0;
  #backoffs = 0;
  #notBefore = 0;

  #errors = 0;
  #stopped: string | undefined;

  constructor(options: PaceOptions) {
    this.#options = options;
  }

  /** Why no agent will be started again. */
  get stopped(): string | undefined {
    return this.#stopped;
  }

  get isBackingOff(): boolean {
    return Date.now() < this.#notBefore;
  }

  /** After a rate limit, one agent finds out whether it has passed. */
  get isProbing(): boolean {
    return this.#backoffs > 0;
  }

  get isOverBudget(): boolean {
    return this.#spent >= (this.#options.budgetUsd ?? Number.POSITIVE_INFINITY);
  }

  stop(reason: string): void {
    this.#stopped ??= reason;
  }

  /** `usage` is the attempt's total so far. */
  spend(attempt: string, { costUsd }: Usage): void {
    if (costUsd === undefined) return;
    this.#spent += costUsd - (this.#costs.get(attempt) ?? 0);
    this.#costs.set(attempt, costUsd);
    if (this.isOverBudget) {
      this.stop(`The budget of $${this.#options.budgetUsd} is used up: agents reported $${this.#spent.toFixed(2)}.`);
    }
  }

  record({ id, turn, startedAt }: Attempt, { outcome, detail, usage }: JobResult): void {
    this.spend(id, usage);
    if (outcome === "unavailable") this.stop(detail);
    // Attempts that were under way together meet the same limit, and count as one.
    else if (outcome === "rate_limited") startedAt >= this.#notBefore && this.#backOff(detail);
    else if (outcome !== "cancelled" && !this.isBackingOff) this.#backoffs = 0;

    const { budgetUsd, notify } = this.#options;
    const agent = turn?.agent;
    if (outcome === "finished" && budgetUsd !== undefined && !this.#costs.has(id) && !this.#silentAgents.has(agent)) {
      this.#silentAgents.add(agent);
      notify(`The agent "${agent}" reports no cost, so --budget cannot limit what it spends.`);
    }
  }

  recordEnd(attempt: Attempt): void {
    const { outcome, detail } = endingOf(attempt) ?? {};
    this.#errors = outcome === "error" ? this.#errors + 1 : 0;
    if (this.#errors === MOST_ERRORS_IN_A_ROW) this.stop(`${this.#errors} attempts in a row met an error. ${detail}`);
  }

  #backOff(detail: string): void {
    if (this.#backoffs === MOST_BACKOFFS) {
      this.stop(`The agent is still rate limited after ${MOST_BACKOFFS} waits. ${detail}`);
      return;
    }
    const wait = this.#options.backoffMs * 2 ** this.#backoffs++;
    this.#notBefore = Date.now() + wait;
    this.#options.notify(`The agent is rate limited. Starting nothing for ${formatDuration(wait)}.`);
  }
}
