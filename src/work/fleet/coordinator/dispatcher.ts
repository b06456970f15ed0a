import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Answer, Call, Reply } from "../../../model/call.ts";
import type { FleetWorker } from "../../../model/run.ts";
import { type AwakeTimer, startAwakeTimer } from "../../../platform/process/awake-timer.ts";
import { readAttempt } from "../../../platform/store/attempts.ts";
import { callerFor, type Job, type JobObserver } from "../../attempts/executor.ts";
import type { Run } from "../../attempts/run.ts";
import {
  causeOf,
  type FleetConnection,
  HEARTBEAT_SECONDS,
  LONGEST_OUTAGE_MS,
  persist,
  ROSTER_SECONDS,
} from "../connection.ts";
import { emptyResult, type RemoteResult, seal } from "../protocol.ts";
import { workersOn } from "../roster.ts";
import { type Arrival, BATCH, Inbox } from "./inbox.ts";

export const POLL_MS = 100;
/** How long a worker has to hand in what it has, once its job is cancelled. */
export const HAND_IN_MS = 20_000;
const SUPERVISE_MS = 1000;
/** Beyond the agent's and the set-up's own limits, for git. */
const SLACK_MS = 30 * 60_000;
const MOST_SECONDS = 14 * 86_400;

/** `lost` when the worker stopped answering. */
export type Return = { worker?: string } & ({ result: RemoteResult } | { lost: true });

interface Outstanding {
  observer: JobObserver;
  sentAt: number;
  worker?: string;
  seen: Set<number>;
  settle(outcome: Return): void;
}

/** Sends jobs to the workers, and hears what becomes of each. */
export class Dispatcher {
  readonly #connection: FleetConnection;
  readonly #run: Run;
  readonly #answer: Answer;
  readonly #inbox: Inbox;
  readonly #onRoster: (workers: FleetWorker[], untaken: number) => void;
  /** By attempt. The first word that ends one is final, so a late result finds nobody waiting. */
  readonly #outstanding = new Map<string, Outstanding>();
  readonly #closing = new AbortController();
  #listening: Promise<void> | undefined;

  constructor(
    connection: FleetConnection,
    run: Run,
    answer: Answer,
    onRoster: (workers: FleetWorker[], untaken: number) => void,
  ) {
    this.#connection = connection;
    this.#run = run;
    this.#answer = answer;
    this.#inbox = new Inbox(connection, run.id);
    this.#onRoster = onRoster;
  }

  async open(): Promise<void> {
    await this.#inbox.create();
    this.#onRoster(await workersOn(this.#connection), 0);
    this.#listening = this.#listen();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#listening;
    // If the database is away, the next run does this.
    await this.#inbox.remove().catch(this.#connection.complain);
  }

  async dispatch(job: Job, observer: JobObserver): Promise<Return> {
    const { boss, jobs, complain } = this.#connection;
    const attempt = job.attempt.id;
    const id = randomUUID();
    const returned = new Promise<Return>((settle) =>
      this.#outstanding.set(attempt, { observer, settle, sentAt: Date.now(), seen: new Set() }),
    );
    const cancel = () => void this.#cancel(id, attempt);
    try {
      const envelope = seal({ run: this.#run.id, attempt, sequence: 0 }, { type: "job", job });
      const longestMs = job.limits.totalMs + this.#run.settings.verifyTimeout + SLACK_MS;
      const expireInSeconds = Math.min(Math.ceil(longestMs / 1000), MOST_SECONDS);
      await persist(this.#connection, observer.signal, () =>
        boss.send(jobs, envelope, { id, expireInSeconds, deadLetter: this.#inbox.name }),
      );
      if (observer.signal.aborted) cancel();
      observer.signal.addEventListener("abort", cancel);
      return await returned;
    } finally {
      observer.signal.removeEventListener("abort", cancel);
      this.#outstanding.delete(attempt);
      await boss.deleteJob(jobs, id).catch(complain);
    }
  }

  /** The worker learns of it at its next heartbeat. */
  async #cancel(id: string, attempt: string): Promise<void> {
    const { boss, jobs } = this.#connection;
    const giveUp = () => this.#end(attempt, { result: emptyResult("cancelled", "") });
    const deadline = AbortSignal.timeout(HAND_IN_MS);
    deadline.addEventListener("abort", giveUp);
    const wasBegun = await persist(this.#connection, deadline, async () => {
      await boss.cancel(jobs, id);
      return (await boss.findJobs(jobs, { id })).some(({ startedOn }) => startedOn);
    }).catch(() => false);
    if (!wasBegun) giveUp();
  }

  async #listen(): Promise<void> {
    let outage: AwakeTimer | undefined;
    let hasStayedAway = false;
    let superviseAt = 0;
    let trustedAt = 0;
    while (!this.#closing.signal.aborted) {
      try {
        const count = await this.#inbox.read((delivery) => this.#receive(delivery));
        outage?.stop();
        [outage, hasStayedAway] = [undefined, false];
        if (Date.now() >= Math.max(superviseAt, trustedAt)) {
          superviseAt = Date.now() + SUPERVISE_MS;
          await this.#supervise();
        }
        if (count === BATCH) continue;
      } catch (error) {
        this.#connection.complain(error);
        // No worker could send a heartbeat meanwhile, so none is judged until each has had time to.
        trustedAt = Date.now() + (HEARTBEAT_SECONDS * 1000) / 2;
        const result = emptyResult("unavailable", `The queue's database has stayed away. ${causeOf(error)}`);
        outage ??= startAwakeTimer(LONGEST_OUTAGE_MS, () => (hasStayedAway = true));
        if (hasStayedAway) for (const id of this.#outstanding.keys()) this.#end(id, { result });
      }
      await sleep(POLL_MS);
    }
    outage?.stop();
  }

  /** pg-boss fails each job whose heartbeat has stopped, and sends it to the inbox as a dead letter. */
  async #supervise(): Promise<void> {
    const { boss, jobs } = this.#connection;
    for (const queue of [jobs, this.#inbox.name]) await boss.supervise(queue, { reindex: false });
    const overdue = Date.now() - ROSTER_SECONDS * 1000;
    const workers = await workersOn(this.#connection);
    const untaken = [...this.#outstanding.values()].filter(({ worker, sentAt }) => !worker && sentAt < overdue);
    this.#onRoster(workers, untaken.length);
  }

  #receive({ id, attempt, from, sequence, message }: Arrival): void {
    const outstanding = this.#outstanding.get(attempt);
    const notify = (text: string) => this.#run.emit({ type: "notice", message: text });
    if (message?.type === "end" && !outstanding) notify(`A late result from the worker ${from} was refused.`);
    if (outstanding?.seen.has(sequence)) return;
    outstanding?.seen.add(sequence);
    if (message?.type === "call") {
      this.#answerCall(attempt, message)
        .then((answer) => persist(this.#connection, this.#closing.signal, () => this.#inbox.answer(id, answer)))
        .catch(this.#connection.complain);
    }
    if (!outstanding) return;
    outstanding.worker ??= from;
    if (!message) {
      const detail = "It has another release of Coppice. Install the same one on every machine.";
      this.#end(attempt, { result: emptyResult("unavailable", detail) });
    } else if (message.type === "begin")
      outstanding.observer.onBegin({ agent: message.agent, isCommand: message.isCommand, worker: from ?? "" });
    else if (message.type === "open") outstanding.observer.onOpen(message.conversation);
    else if (message.type === "events") for (const event of message.events) outstanding.observer.onEvent(event);
    else if (message.type === "end") this.#end(attempt, { result: message.result });
    else if (message.type === "job") this.#end(attempt, { lost: true });
  }

  /** The run's own record says who is calling, whatever the worker does. */
  async #answerCall(id: string, { call, checkout }: { call: Call; checkout?: string }): Promise<Reply> {
    const attempt = readAttempt(this.#run.workspace.db, id);
    if (!attempt) throw new Error(`A worker called for ${id}, and there is no such attempt.`);
    return this.#answer({ ...callerFor(attempt, attempt.turn?.agent ?? ""), checkout, isRemote: true }, call);
  }

  #end(attempt: string, outcome: Return): void {
    const outstanding = this.#outstanding.get(attempt);
    this.#outstanding.delete(attempt);
    outstanding?.settle({ ...outcome, worker: outstanding.worker });
  }
}
