import { writeFileSync } from "node:fs";
import { checkLogPath } from "../../platform/project/attempt-files.ts";
import { workOnBranch } from "../../platform/worktrees/saved-work.ts";
import { commitMessage } from "../landing/message.ts";
import type { Assignment, Ending } from "./assignment.ts";

/** Takes the attempt's work through the merge queue. */
export async function land(assignment: Assignment, work: string | undefined): Promise<Ending> {
  const { queue, settings, workspace } = assignment.run;
  assignment.enter("checking", { verify: settings.verify ?? null, detail: null });
  const { attempt } = assignment;
  const verdict = await queue.land({
    work,
    message: commitMessage(attempt, settings.commitSubject),
    isWanted: () => assignment.isWanted(),
    onChecked: ({ detail }) => writeFileSync(checkLogPath(workspace, attempt.id), `${detail}\n`),
  });
  switch (verdict.outcome) {
    case "landed":
      return { outcome: attempt.waiting?.length ? "split" : "landed", landed: verdict.commit };
    case "held":
      return { parked: "held", detail: verdict.detail };
    case "interrupted":
      return { parked: "checking", detail: "the run ended before it was checked" };
    case "withdrawn":
      return assignment.calledOff ?? { outcome: "withdrawn" };
    default:
      return { outcome: verdict.outcome, detail: verdict.detail };
  }
}

/** Work that has been parked is taken from its branch, where a person may have amended it. */
export async function landParked(assignment: Assignment): Promise<Ending> {
  const { attempt, run } = assignment;
  const work = await workOnBranch(run.workspace.root, attempt);
  if (work) assignment.update({ commit: work.tip });
  return land(assignment, work?.commit);
}
