import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Call, Reply } from "../../../model/call.ts";
import { CoppiceError } from "../../../model/errors.ts";
import type { AgentEvent } from "../../../platform/agents/agent.ts";
import { type FleetConnection, persist } from "../connection.ts";
import { type Envelope, type FleetMessage, inboxOf, seal } from "../protocol.ts";

const GATHER_MS = 200;
const POLL_MS = 50;
const ANSWER_MS = 60_000;
/** A transcript keeps no more than this, so a flood need not fill the database. */
const MOST_CHARACTERS = 16 * 1024 * 1024;

/** What a worker tells the run about one attempt. Messages go in order, and wait out a database that is away. */
export class Outbox {
  readonly #connection: FleetConnection;
  readonly #heading: Pick<Envelope, "run" | "attempt" | "from">;
  readonly #inbox: string;
  readonly #signal: AbortSignal;
  #last: Promise<unknown> = Promise.resolve();
  #sequence = 0;
  #gathered: AgentEvent[] = [];
  #room = MOST_CHARACTERS;

  /** Once `signal` aborts, each message gets one try. */
  constructor(connection: FleetConnection, heading: Pick<Envelope, "run" | "attempt" | "from">, signal: AbortSignal) {
    this.#connection = connection;
    this.#heading = heading;
    this.#inbox = inboxOf(connection.jobs, heading.run);
    this.#signal = signal;
  }

  /** Resolves to the message's id once the database has it. */
  send(message: FleetMessage): Promise<string> {
    if (message.type !== "events") this.#flush();
    const id = randomUUID();
    const envelope = seal({ ...this.#heading, sequence: ++this.#sequence }, message);
    const post = () =>
      persist(this.#connection, this.#signal, () => this.#connection.boss.send(this.#inbox, envelope, { id }));
    this.#last = this.#last.then(post, post);
    // Whoever waits for a later message hears of a failure.
    this.#last.catch(() => {});
    return this.#last.then(() => id);
  }

  /** For a message whose loss the last one will show. */
  post(message: FleetMessage): void {
    this.send(message).catch(() => {});
  }

  report(event: AgentEvent): void {
    const wasFull = this.#room < 0;
    this.#room -= JSON.stringify(event).length;
    if (this.#room >= 0 || event.type === "usage") this.#gather(event);
    else if (!wasFull) this.#gather({ type: "output", text: "\n[The transcript is full: the rest is left out.]\n" });
  }

  /** `checkout` is where the agent that asks is working. */
  async call(call: Call, checkout: string | undefined): Promise<Reply> {
    const { boss, complain } = this.#connection;
    const id = await this.send({ type: "call", call, checkout });
    for (
      const deadline = Date.now() + ANSWER_MS;
      Date.now() < deadline && !this.#signal.aborted;
      await sleep(POLL_MS)
    ) {
      const [job] = (await boss.findJobs(this.#inbox, { id }).catch(complain)) ?? [];
      if (job?.state === "completed") return JSON.parse((job.output as { body: string }).body);
    }
    throw new CoppiceError("unavailable", "The run that has the tasks is not answering. Go on, and try again later.");
  }

  #gather(event: AgentEvent): void {
    if (this.#gathered.push(event) === 1) setTimeout(() => this.#flush(), GATHER_MS).unref();
  }

  #flush(): void {
    const events = this.#gathered.splice(0);
    if (events.length > 0) this.post({ type: "events", events });
  }
}
