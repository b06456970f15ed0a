import { CoppiceError } from "../../model/errors.ts";
import type { RunRecord } from "../../model/run.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openRuns, updateRun } from "../../platform/store/runs.ts";

/** Tells every live run to start nothing more, or to go on. Attempts under way finish either way. */
export function setPaused({ db, stateDir }: Workspace, paused: boolean): RunRecord[] {
  return db.transaction(() => {
    const runs = openRuns(db).filter(({ id }) => isSupervising(stateDir, id));
    if (runs.length === 0)
      throw new CoppiceError("not_found", 'No run is under way. "coppice run" starts or continues one.');
    for (const { id } of runs) updateRun(db, id, { paused });
    return runs;
  });
}
