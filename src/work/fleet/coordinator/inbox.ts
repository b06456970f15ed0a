import type { FleetConnection } from "../connection.ts";
import { type Envelope, type FleetMessage, inboxOf, unseal } from "../protocol.ts";

export const BATCH = 200;
/** A message that was taken but not dealt with, because the connection broke, comes again after this long. */
const REDELIVERY_SECONDS = 45;

export interface Arrival extends Omit<Envelope, "body"> {
  id: string;
  message: FleetMessage | undefined;
}

/** The queue on which workers write to one run. */
export class Inbox {
  readonly name: string;
  readonly #connection: FleetConnection;
  readonly #run: string;

  constructor(connection: FleetConnection, run: string) {
    this.#connection = connection;
    this.#run = run;
    this.name = inboxOf(connection.jobs, run);
  }

  create(): Promise<void> {
    const options = { expireInSeconds: REDELIVERY_SECONDS, retryLimit: 10, deleteAfterSeconds: 600 };
    return this.#connection.boss.createQueue(this.name, options);
  }

  /** Passes on what has come, oldest first, and returns how much. A call stays until it is answered. */
  async read(receive: (arrival: Arrival) => void): Promise<number> {
    const { boss } = this.#connection;
    const jobs = await boss.fetch<Envelope>(this.name, { batchSize: BATCH, includeMetadata: true });
    jobs.sort((a, b) => a.createdOn.getTime() - b.createdOn.getTime() || a.data.sequence - b.data.sequence);
    const deliveries = jobs.map(({ id, data }) => ({ ...data, id, message: unseal(data) }));
    for (const delivery of deliveries) receive(delivery);
    const spent = deliveries.filter(({ message }) => message?.type !== "call").map(({ id }) => id);
    if (spent.length > 0) await boss.deleteJob(this.name, spent);
    return deliveries.length;
  }

  async answer(id: string, answer: unknown): Promise<void> {
    await this.#connection.boss.complete(this.name, id, { body: JSON.stringify(answer) }, { includeQueued: true });
  }

  /** Cancels the run's jobs. Returns the attempts that a worker was busy with. */
  async cancelJobs(): Promise<string[]> {
    const { boss, jobs: queue } = this.#connection;
    const ids = (await this.#jobs()).map(({ id }) => id);
    const { settled = [] } = ids.length > 0 ? await boss.cancel(queue, ids) : {};
    const begun = (await this.#jobs()).filter(({ id, startedOn }) => settled.includes(id) && startedOn);
    return begun.map(({ data }) => data.attempt);
  }

  /** With the run's jobs, which name it. */
  async remove(): Promise<void> {
    const { boss, jobs: queue } = this.#connection;
    const ids = (await this.#jobs()).map(({ id }) => id);
    if (ids.length > 0) await boss.deleteJob(queue, ids);
    await boss.deleteQueue(this.name);
  }

  #jobs(): Promise<{ id: string; startedOn: Date | null; data: Envelope }[]> {
    const { boss, jobs } = this.#connection;
    return boss.findJobs<Envelope>(jobs, { data: { run: this.#run }, limit: 100_000 });
  }
}
