import { holderOf } from "../../model/attempt-state.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttempts } from "../../platform/store/attempts.ts";

/** Puts the questions of agents whose run was killed before it could. It takes no time if there are none. */
export async function askOwedQuestions(workspace: Workspace): Promise<void> {
  const { db, stateDir } = workspace;
  const owed = () =>
    openAttempts(db).filter(
      (attempt) => attempt.said?.question && !isSupervising(stateDir, holderOf(attempt) ?? "none"),
    );
  if (owed().length === 0) return;
  const [{ recover }, { decideOnWork }] = await Promise.all([import("./recovery.ts"), import("./decide.ts")]);
  await recover(workspace);
  for (const attempt of owed()) await decideOnWork(workspace, attempt, { verb: "report" });
}
