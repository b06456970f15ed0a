import { setTimeout as sleep } from "node:timers/promises";
import { CoppiceError } from "../../model/errors.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openRuns, readRun, updateRun } from "../../platform/store/runs.ts";

const LOOK_MS = 500;
const LONGEST_STOP_MS = 120_000;

/** Ends one run, or every one, as Ctrl-C would. Returns their ids once they have cleared up. */
export async function stopRuns({ db, stateDir }: Workspace, only?: string): Promise<string[]> {
  const isAlive = (id: string) => isSupervising(stateDir, id);
  const ids = openRuns(db).flatMap(({ id, hasAgents }) => (hasAgents && (only ?? id) === id && isAlive(id) ? id : []));
  if (ids.length === 0)
    throw new CoppiceError("not_found", only ? `The run ${only} is not under way.` : "No run is under way.");
  for (const id of ids) updateRun(db, id, { mustStop: true });
  for (const deadline = Date.now() + LONGEST_STOP_MS; ids.some(isAlive); await sleep(50))
    if (Date.now() > deadline)
      throw new CoppiceError(
        "busy",
        `${ids.filter(isAlive).join(", ")} has been told to stop, and is still clearing up.`,
      );
  return ids;
}

/** Calls `stop` once someone has asked the run to. Returns the way to cease looking. */
export function onStopRequest({ db }: Workspace, run: string, stop: () => void): () => void {
  const timer = setInterval(() => readRun(db, run)?.mustStop && stop(), LOOK_MS).unref();
  return () => clearInterval(timer);
}
