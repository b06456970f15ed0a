import { CoppiceError } from "../../model/errors.ts";
import type { RunRecord } from "../../model/run.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openRuns, updateRun } from "../../platform/store/runs.ts";

/** Tells one live run, or every one, to start nothing more, or to go on. Attempts under way finish either way. */
export function setPaused({ db, stateDir }: Workspace, paused: boolean, only?: string): RunRecord[] {
  return db.transaction(() => {
    const runs = openRuns(db).filter(({ id }) => (only ?? id) === id && isSupervising(stateDir, id));
    if (runs.length === 0)
      throw new CoppiceError("not_found", 'No run is under way. "coppice run" starts or continues one.');
    for (const { id } of runs) updateRun(db, id, { paused });
    return runs;
  });
}
