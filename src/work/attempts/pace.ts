import type { Attempt } from "../../model/attempt.ts";
import { endingOf } from "../../model/attempt-state.ts";
import type { Usage } from "../../model/usage.ts";
import type { JobResult } from "./executor.ts";
import { Outages, type OutagesOptions } from "./outages.ts";

/** Errors that meet this many attempts in a row are the machine's. */
const MOST_ERRORS_IN_A_ROW = 5;

export interface PaceOptions extends Pick<OutagesOptions, "own" | "fallback" | "backoffMs"> {
  budgetUsd: number | undefined;
  notify(message: string): void;
}

/** Whether more agents may be started, given what they have cost and how their providers answer. */
export class Pace {
  readonly outages: Outages;
  readonly #options: PaceOptions;
  readonly #costs = new Map<string, number>();
  readonly #silentAgents = new Set<string | undefined>();
  #spent = 0;
  #errors = 0;
  #stopped: string | undefined;

  constructor(options: PaceOptions) {
    this.#options = options;
    this.outages = new Outages({ ...options, stop: (reason) => this.stop(reason), isStopped: () => !!this.#stopped });
  }

  /** Why no agent will be started again. */
  get stopped(): string | undefined {
    return this.#stopped;
  }

  get isBackingOff(): boolean {
    return this.outages.isWaiting;
  }

  /** After an outage, one agent finds out whether it has passed. */
  get isProbing(): boolean {
    return this.outages.isInDoubt;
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

  record({ id, turn }: Attempt, { outcome, detail, usage, outage }: JobResult): void {
    this.spend(id, usage);
    if (outcome === "unavailable" && !outage) this.stop(detail);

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
}
