import { once } from "node:events";
import { hostname } from "node:os";
import type { Job as QueueJob } from "pg-boss";
import type { Answer } from "../../../model/call.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { workerLimit } from "../../../model/graph/concurrency.ts";
import { randomId } from "../../../model/ids.ts";
import { Launcher } from "../../../platform/agents/launcher.ts";
import { QUIETLY, tryGit } from "../../../platform/git/git.ts";
import { findRepository, type Repository } from "../../../platform/git/repository.ts";
import { requireRecentGit } from "../../../platform/git/version.ts";
import { deadSupervisors } from "../../../platform/process/liveness.ts";
import { Supervisor, windUp } from "../../../platform/process/supervisor.ts";
import { stateDirOf } from "../../../platform/project/paths.ts";
import { requireSettings, type Settings } from "../../../platform/project/settings.ts";
import { requireSandbox } from "../../../platform/sandbox/availability.ts";
import { inputWithoutSecrets } from "../../../platform/secrets/statements.ts";
import { makePrivateFolder } from "../../../platform/store/private-folder.ts";
import { type RescuedWork, removeWorktrees, Worktrees } from "../../../platform/worktrees/worktrees.ts";
import type { Job } from "../../attempts/executor.ts";
import { LocalExecutor } from "../../attempts/local/local-executor.ts";
import { removeRevivedWorktrees } from "../../attempts/local/worker-pool.ts";
import { capacityOf } from "../../run/slots.ts";
import { connect, type FleetAddress, type FleetConnection } from "../connection.ts";
import { type Envelope, emptyResult, isUnfit, type RemoteJob, type RemoteResult, unseal } from "../protocol.ts";
import { workerName } from "../roster.ts";
import { doJob, LAST_BASE, WORKER_BRANCHES, type WorkerParts } from "./job.ts";
import { Outbox } from "./outbox.ts";

export type WorkerEvent =
  | { type: "start"; name: string; project: string; slots: number }
  | { type: "begin"; attempt: Job["attempt"] }
  | { type: "end"; attempt: Job["attempt"]; result: RemoteResult; kept?: string }
  | { type: "notice"; message: string };

export interface WorkerOptions extends FleetAddress {
  cwd: string;
  exec?: string;
  /** These override the clone's settings file. */
  settings: Partial<Settings>;
  /** Take no more jobs, and finish those under way. */
  drain: AbortSignal;
  /** End their agents too, and hand in the work so far. */
  stop: AbortSignal;
  onEvent(event: WorkerEvent): void;
}

const WORKER_PREFIX = "w";

/** Carries out the project's attempts until it is told to end. It throws if it finds that it cannot do any. */
export async function runWorker(options: WorkerOptions): Promise<{ name: string; attempts: number }> {
  const repository = findRepository(options.cwd);
  const root = repository.checkout;
  const settings = requireSettings(root, options.settings);
  await requireRecentGit(root);
  await requireSandbox(settings);
  await assumeIdentity(root);
  const notify = (message: string) => options.onEvent({ type: "notice", message });
  await clearUpAfterWorkers(repository, notify);

  makePrivateFolder(stateDirOf(repository));
  const supervisor = Supervisor.start(stateDirOf(repository), randomId(WORKER_PREFIX));
  const callers: Callers = new Map();
  const answer: Answer = async ({ attempt = "", checkout }, call) => {
    const outbox = callers.get(attempt);
    // The run cannot remove a secret that only this machine knows.
    if (outbox) return outbox.call({ ...call, input: await inputWithoutSecrets(root, call.input) }, checkout);
    throw new CoppiceError("stale", "This attempt is over, so it can change nothing more. Stop here.");
  };
  let launcher: Launcher | undefined;
  let connection: FleetConnection | undefined;
  try {
    const worktrees = new Worktrees({ root, repository, settings, supervisor, warn: notify });

    launcher = new Launcher(worktrees.sandbox, answer);
    const executor = new LocalExecutor({
      worktrees,
      launcher,
      settings,
      exec: options.exec,
    });
    executor.checkAgents([undefined]);
    connection = await connect({ ...options, root, settings, isWorker: true, notify });
    return await new Worker(
      connection,
      { root, settings, executor, remote: connection.remote },
      callers,
      options,
    ).run();
  } finally {
    await launcher?.close();
    await connection?.boss.stop();
    await clearUp(root, supervisor);
    await tryGit(root, [...QUIETLY, "update-ref", "-d", LAST_BASE]);
  }
}

/** Ends the agents that killed workers left in this clone, keeps their work and removes their worktrees. */
async function clearUpAfterWorkers(repository: Repository, notify: (message: string) => void): Promise<void> {
  const stateDir = stateDirOf(repository);
  for (const id of deadSupervisors(stateDir).filter((id) => id.startsWith(`${WORKER_PREFIX}-`))) {
    const dead = Supervisor.takeOver(stateDir, id);
    for (const rescued of dead ? await clearUp(repository.checkout, dead) : []) {
      if ("problem" in rescued) notify(rescued.problem);
      else if (rescued.commit)
        notify(
          `A worker that was killed left unfinished work, which is now on the branch ${WORKER_BRANCHES}${rescued.attempt}.`,
        );
    }
  }
}

function clearUp(root: string, supervisor: Supervisor): Promise<RescuedWork[]> {
  return windUp(supervisor, async () => {
    const rescued = await removeWorktrees(root, supervisor);
    await removeRevivedWorktrees(supervisor);
    return rescued;
  });
}

/** A worker's commits only carry work to the coordinator, which lands it under its own name. */
async function assumeIdentity(root: string): Promise<void> {
  for (const role of ["AUTHOR", "COMMITTER"]) {
    if ((await tryGit(root, ["var", `GIT_${role}_IDENT`])).ok) continue;
    process.env[`GIT_${role}_NAME`] = "Coppice worker";
    process.env[`GIT_${role}_EMAIL`] = "worker@coppice.invalid";
  }
}

/** The attempts whose agents are at work, and so may call. */
type Callers = Map<string, Outbox>;

class Worker {
  readonly #name = workerName(hostname(), process.pid);
  readonly #connection: FleetConnection;
  readonly #parts: WorkerParts;
  readonly #callers: Callers;
  readonly #options: WorkerOptions;
  readonly #unfit = new AbortController();
  #attempts = 0;

  constructor(connection: FleetConnection, parts: WorkerParts, callers: Callers, options: WorkerOptions) {
    this.#connection = connection;
    this.#parts = parts;
    this.#callers = callers;
    this.#options = options;
  }

  async run(): Promise<{ name: string; attempts: number }> {
    const { boss, jobs, project } = this.#connection;
    const slots = workerLimit(capacityOf(this.#parts.settings));
    // A heartbeat is also how a worker learns that its job was cancelled.
    const pace = { heartbeatRefreshSeconds: 1, pollingIntervalSeconds: 0.5, notifyPollingIntervalSeconds: 0.5 };
    await boss.work<Envelope>(jobs, { localConcurrency: slots, ...pace }, async ([job]) => job && this.#take(job));
    this.#options.onEvent({ type: "start", name: this.#name, project, slots });

    const ending = AbortSignal.any([this.#options.drain, this.#options.stop, this.#unfit.signal]);
    if (!ending.aborted) await once(ending, "abort");
    await boss.offWork(jobs, { wait: true });
    this.#unfit.signal.throwIfAborted();
    return { name: this.#name, attempts: this.#attempts };
  }

  /** If this throws, pg-boss fails the job, and the run takes the worker to be lost. */
  async #take({ data, signal }: QueueJob<Envelope>): Promise<void> {
    const { stop, onEvent } = this.#options;
    const outbox = new Outbox(this.#connection, { run: data.run, attempt: data.attempt, from: this.#name }, stop);
    const message = unseal(data);
    if (message?.type !== "job") {
      const detail = "It cannot read the run's jobs. Install the same release of Coppice on every machine.";
      return this.#handIn(outbox, emptyResult("unavailable", detail));
    }
    const { attempt } = message.job;
    onEvent({ type: "begin", attempt });
    this.#callers.set(attempt.id, outbox);
    const { result, kept } = await doJob(this.#parts, message.job, {
      signal: AbortSignal.any([signal, stop]),
      onBegin: ({ agent, isCommand }) => outbox.post({ type: "begin", agent, isCommand }),
      onOpen: (conversation) => outbox.post({ type: "open", conversation }),
      onEvent: (event) => outbox.report(event),
    });
    this.#callers.delete(attempt.id);
    this.#attempts++;
    onEvent({ type: "end", attempt, result, kept });
    await this.#handIn(outbox, result, message.job);
  }

  async #handIn(outbox: Outbox, result: RemoteResult, job?: RemoteJob): Promise<void> {
    if (isUnfit(result, job)) this.#unfit.abort(new CoppiceError("unavailable", result.detail));
    await outbox.send({ type: "end", result });
  }
}
