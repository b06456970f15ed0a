import type { RunRecord } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { isAlive } from "../../platform/process/processes.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openRuns, updateRun } from "../../platform/store/runs.ts";

/** Tells every live run to start nothing more, or to go on. Attempts under way finish either way. */
export function setPaused({ db }: Workspace, paused: boolean): RunRecord[] {
  return db.transaction(() => {
    const runs = openRuns(db).filter((run) => isAlive(run.process));
    if (runs.length === 0)
      throw new CoppiceError("not_found", 'No run is under way. "coppice run" starts or continues one.');
    for (const { id } of runs) updateRun(db, id, { paused });
    return runs;
  });
}
