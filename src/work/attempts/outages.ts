import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../../model/duration.ts";
import type { Outage } from "../../platform/agents/outage.ts";
import type { AgentChoice } from "./executor.ts";

/** With the usual `backoff` these add up to more than five hours, which is how long the common limits last. */
const MOST_WAITS = 25;
const MOST_DOUBLINGS = 5;
/** The clock is read this often. One long timer would stand still while the machine sleeps. */
const POLL_MS = 250;

const TROUBLES: Record<Outage["kind"], string> = {
  limited: "is rate limited",
  unreachable: "cannot get an answer",
  unusable: "cannot be used",
};

export interface OutagesOptions {
  /** What a job that names no agent gets, as far as the run knows. */
  own: AgentChoice;
  fallback: string[];
  /** The first wait. Each in a row is twice as long. */
  backoffMs: number;
  notify(message: string): void;
  /** Has the run start no more agents. */
  stop(reason: string): void;
  isStopped(): boolean;
}

/** The right to take one turn with an agent. */
export interface Booking {
  choice: AgentChoice;
  /** Is the same for all choices that mean the same agent and model. */
  key: string;
  /** The agent is plainly working, so others need not wait for this turn to end. */
  confirm(): void;
  /** How the turn ended, if that shows anything about the agent. */
  succeed(): void;
  fail(outage: Outage, detail: string): void;
  /** Call last, in any case. */
  release(): void;
}

interface Trouble {
  /** In a row, with no turn between them that ended well. */
  waits: number;
  notBefore: number;
  /** After a wait one turn finds out whether the trouble has passed. */
  phase: "waiting" | "probing" | "passed";
  /** Waiting is not expected to help. It is still tried now and then, for as long as another agent keeps the run going. */
  isHopeless: boolean;
}

/** Which agents are out and for how long, and so who takes each turn. */
export class Outages {
  readonly #options: OutagesOptions;
  readonly #troubles = new Map<string, Trouble>();

  constructor(options: OutagesOptions) {
    this.#options = options;
  }

  get hasFallback(): boolean {
    return this.#options.fallback.length > 0;
  }

  /** Neither the run's own agent nor any fallback may be tried now. */
  get isWaiting(): boolean {
    return this.#candidatesFor({}).every((choice) => Date.now() < (this.#troubleOf(choice)?.notBefore ?? 0));
  }

  /** None of them is known to work. */
  get isInDoubt(): boolean {
    return this.#candidatesFor({}).every((choice) => (this.#troubleOf(choice)?.phase ?? "passed") !== "passed");
  }

  /** Resolves once this agent or a fallback may be tried, or there is no more point in waiting. */
  async waitFor(wanted: AgentChoice, signal: AbortSignal): Promise<void> {
    while (!this.#firstFree(wanted) && !signal.aborted && !this.#options.isStopped())
      await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }

  /** Waits in the same way. Undefined if no agent came to be free. */
  async book(wanted: AgentChoice, signal: AbortSignal): Promise<Booking | undefined> {
    for (;;) {
      const choice = this.#firstFree(wanted);
      if (choice) return this.#bookingOf(choice, wanted);
      if (signal.aborted || this.#options.isStopped()) return undefined;
      await this.waitFor(wanted, signal);
    }
  }

  #bookingOf(choice: AgentChoice, wanted: AgentChoice): Booking {
    const key = this.#keyOf(choice);
    const known = this.#troubles.get(key);
    const isProbe = known?.phase === "waiting";
    if (isProbe) known.phase = "probing";
    // Turns that were under way together meet the same trouble, and only the first to end is news.
    const isNews = () => this.#troubles.get(key) === known || (this.#troubles.get(key)?.phase ?? "passed") === "passed";
    const endProbe = (phase: Trouble["phase"]) => {
      if (isProbe && known.phase === "probing") known.phase = phase;
    };
    return {
      choice,
      key,
      confirm: () => endProbe("passed"),
      release: () => endProbe("waiting"),
      succeed: () => void (isNews() && this.#troubles.delete(key)),
      fail: (outage, detail) => {
        if (isNews()) this.#begin(choice, wanted, outage, detail);
      },
    };
  }

  #begin(choice: AgentChoice, wanted: AgentChoice, { kind, until }: Outage, detail: string): void {
    const { backoffMs, notify, stop } = this.#options;
    const earlier = this.#troubleOf(choice)?.waits ?? 0;
    const backedOff = Date.now() + backoffMs * 2 ** Math.min(earlier, MOST_DOUBLINGS);
    // A stated time is believed, but not again and again.
    const notBefore = until !== undefined && (earlier === 0 || until > backedOff) ? until : backedOff;
    const isHopeless = kind === "unusable" || earlier >= MOST_WAITS;
    this.#troubles.set(this.#keyOf(choice), { waits: earlier + 1, notBefore, phase: "waiting", isHopeless });

    const candidates = this.#candidatesFor(wanted);
    if (candidates.every((each) => this.#troubleOf(each)?.isHopeless)) {
      stop(kind === "unusable" ? detail : `${stillOut(kind)} after ${MOST_WAITS} waits. ${detail}`);
      return;
    }
    const next = this.#firstFree(wanted);
    const standIn = next && next !== choice ? ` Going on with ${this.#nameOf(next)} meanwhile.` : "";
    const wait = formatDuration(Math.max(0, notBefore - Date.now()));
    const when = notBefore === until ? `at ${new Date(until).toLocaleString()}, in ${wait}` : `in ${wait}`;
    notify(`${this.#nameOf(choice).replace(/^t/, "T")} ${TROUBLES[kind]}, and will be tried again ${when}.${standIn}`);
  }

  #firstFree(wanted: AgentChoice): AgentChoice | undefined {
    return this.#candidatesFor(wanted).find((choice) => {
      const trouble = this.#troubleOf(choice);
      return !trouble || (trouble.phase !== "probing" && trouble.notBefore <= Date.now());
    });
  }

  #candidatesFor(wanted: AgentChoice): AgentChoice[] {
    return [wanted, ...this.#options.fallback.map((agent) => ({ agent }))];
  }

  #troubleOf(choice: AgentChoice): Trouble | undefined {
    return this.#troubles.get(this.#keyOf(choice));
  }

  /** A limit may be on one model only. */
  #keyOf({ agent, model }: AgentChoice): string {
    const { own } = this.#options;
    return JSON.stringify(agent === undefined ? [own.agent, model ?? own.model] : [agent, model]);
  }

  #nameOf({ agent = this.#options.own.agent }: AgentChoice): string {
    return agent === undefined ? "the agent" : `the agent "${agent}"`;
  }
}

function stillOut(kind: Outage["kind"]): string {
  return kind === "limited" ? "The agent is still rate limited" : "The agent still cannot get an answer";
}
