import type { PgBoss } from "pg-boss";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { retry } from "../../platform/process/retry.ts";
import type { Settings } from "../../platform/project/settings.ts";
import { projectOf, queueOf } from "./address.ts";
import { FleetRemote } from "./remote.ts";

/** A worker that is silent for this long is lost. It is the least that pg-boss allows. */
export const HEARTBEAT_SECONDS = 10;
/** How often a worker renews its entry in the roster, and so how long a new one can be missing from it. */
export const ROSTER_SECONDS = 2;
/** How long a database that has gone away is waited for. */
export const LONGEST_OUTAGE_MS = 10 * 60_000;

/** Where a fleet meets. */
export interface FleetAddress {
  url: string;
  /** The git remote's name. */
  remote?: string;
}

export interface ConnectionOptions extends FleetAddress {
  root: string;
  settings: Pick<Settings, "queueName">;
  isWorker?: boolean;
  notify(message: string): void;
}

export interface FleetConnection {
  boss: PgBoss;
  remote: FleetRemote;
  /** As people know it. */
  project: string;
  /** The queue of this project's attempts. */
  jobs: string;
  /** Says that the database failed, though not again and again. */
  complain(error: unknown): void;
}

const QUIET_MS = 30_000;

export async function connect(options: ConnectionOptions): Promise<FleetConnection> {
  const { url, root, settings, isWorker = false, notify } = options;
  const { PgBoss } = await loadPgBoss();
  const remote = await FleetRemote.open(root, options.remote);
  const project = settings.queueName ?? projectOf(remote.url, root);
  const jobs = queueOf(project);

  let complainedAt = 0;
  const complain = (error: unknown): void => {
    if (Date.now() - complainedAt < QUIET_MS) return;
    complainedAt = Date.now();
    notify(`The queue's database failed, and will be tried again. ${causeOf(error)}`);
  };
  const boss = new PgBoss({
    connectionString: url,
    schema: "coppice",
    application_name: "coppice",
    max: 4,
    schedule: false,
    // The coordinator calls for supervision itself, since it must not follow an outage at once.
    supervise: false,
    monitorIntervalSeconds: 1,
    useListenNotify: isWorker,
    registerInstance: isWorker,
    instanceHeartbeatSeconds: ROSTER_SECONDS,
  }).on("error", complain);
  try {
    await boss.start();
    await boss.createQueue(jobs, { notify: true, retryLimit: 0, heartbeatSeconds: HEARTBEAT_SECONDS });
  } catch (error) {
    await boss.stop({ graceful: false }).catch(() => {});
    const { host, pathname } = new URL(url);
    throw new CoppiceError(
      "unavailable",
      `The queue's database, ${host}${pathname}, cannot be used: ${causeOf(error)}`,
    );
  }
  return { boss, remote, project, jobs, complain };
}

/** Makes a call again each second while the database is away. It must be one that can be made twice. */
export function persist<T>({ complain }: FleetConnection, signal: AbortSignal, call: () => Promise<T>): Promise<T> {
  const shouldRetry = (error: Error): boolean => {
    if (hasCode(error, "PGBOSS_QUEUE_NOT_FOUND")) return false;
    complain(error);
    return true;
  };
  return retry(call, { forMs: LONGEST_OUTAGE_MS, firstWaitMs: 1000, factor: 1, signal, shouldRetry });
}

/** pg-boss emits errors as plain objects, and a refused connection has a code but may have no message. */
export function causeOf(error: unknown): string {
  const { message, code } = Object(error) as { message?: string; code?: string };
  return (message || code || messageOf(error)).replace(/ \(Queue: .*/, "");
}

async function loadPgBoss(): Promise<typeof import("pg-boss")> {
  try {
    return await import("pg-boss");
  } catch (error) {
    if (!hasCode(error, "MODULE_NOT_FOUND")) throw error;
    throw new CoppiceError(
      "unavailable",
      'A queue needs the package pg-boss. Install it beside Coppice: "npm install -g pg-boss@12", without -g if Coppice is in a project.',
    );
  }
}
