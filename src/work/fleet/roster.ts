import type { FleetWorker } from "../../model/run.ts";
import { readSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { connect, type FleetAddress, type FleetConnection } from "./connection.ts";

/** pg-boss lists those that have stopped, too, for a week. */
const MOST_INSTANCES = 20_000;

/** The workers on this project's queue, from pg-boss's registry. */
export async function workersOn({ boss, jobs }: FleetConnection): Promise<FleetWorker[]> {
  const instances = await boss.getInstances({ limit: MOST_INSTANCES });
  return instances.flatMap(({ live, host, pid, workers }) => {
    const ours = workers.find(({ queue }) => queue === jobs);
    return live && ours ? { name: workerName(host, pid), slots: ours.localConcurrency, busy: ours.active } : [];
  });
}

/** For when no run is there to report them. */
export async function askForWorkers({ root, warn }: Workspace, address: FleetAddress): Promise<FleetWorker[]> {
  const connection = await connect({ ...address, root, settings: readSettings(root).settings, notify: warn });
  return workersOn(connection).finally(() => connection.boss.stop());
}

export function workerName(host: string, pid: number): string {
  return `${host}:${pid}`;
}
