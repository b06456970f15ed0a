import type { Attempt } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readAttempt } from "../../platform/store/attempts.ts";
import { readRun, updateRun } from "../../platform/store/runs.ts";

/** The attempt whose agent is calling, if one of this project's is. Refuses an agent whose turn is over. */
export function callingAttempt({ db, attemptId }: Workspace): Attempt | undefined {
  const attempt = attemptId === undefined ? undefined : readAttempt(db, attemptId);
  if (attempt && attempt.state.name !== "working") {
    throw new CoppiceError(
      "stale",
      `This attempt at ${attempt.task} is over, so it can change nothing more. Stop here.`,
    );
  }
  return attempt;
}

/** Agents that add tasks for agents that add tasks must come to an end. */
export function countAddedTask(workspace: Workspace): void {
  const runId = callingAttempt(workspace)?.turn?.run;
  const run = runId === undefined ? null : readRun(workspace.db, runId);
  if (!run) return;
  if (run.mayAdd <= 0) {
    throw new CoppiceError(
      "limit_exceeded",
      "This run's agents have added as many tasks as maxAddedTasks allows. Put the rest in a note.",
    );
  }
  updateRun(workspace.db, run.id, { mayAdd: run.mayAdd - 1 });
}
