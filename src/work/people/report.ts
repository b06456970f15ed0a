import type { Attempt } from "../../model/attempt.ts";
import { holderOf, landedAs } from "../../model/attempt-state.ts";
import { messageOf } from "../../model/errors.ts";
import type { LandedTask, Report } from "../../model/report.ts";
import { isFinished, isoTime } from "../../model/task.ts";
import { totalUsage } from "../../model/usage.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsSince } from "../../platform/store/attempts.ts";
import { runsWithAgents } from "../../platform/store/runs.ts";
import { readState } from "../../platform/store/state.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { noticeAll } from "../../tracking/tasks/freshness.ts";
import { followCheckout } from "../../tracking/tasks/landed/follow.ts";
import { askOwedQuestions } from "../attempts/owed.ts";
import { allTaken } from "../attempts/taken-worktree.ts";
import { needsOf } from "./needs.ts";
import { pullRequestsNow } from "./pull-requests.ts";

/** With no time, it is of all since the last run began. */
export async function reportSince(workspace: Workspace, time: number | undefined): Promise<Report> {
  await askOwedQuestions(workspace).catch((error) => workspace.warn(messageOf(error)));
  const { db, stateDir } = workspace;
  noticeAll(workspace, "unfinished");
  followCheckout(workspace);
  const [last] = runsWithAgents(db, 1);
  const since = time ?? last?.startedAt;
  const attempts = attemptsSince(db, since ?? 0);
  const begun = attempts.filter(({ startedAt }) => startedAt >= (since ?? 0));
  const wasKilled = last !== undefined && (last.wasKilled || (!last.endedAt && !isSupervising(stateDir, last.id)));
  const needsYou = needsOf(workspace);
  return {
    since: since === undefined ? null : isoTime(since),
    landed: landedBy(attempts, (id) => selectTasks(db, { ids: [id] })[0]?.title),
    needsYou,
    running: attempts.flatMap((attempt) => {
      const { task: id, title, state, role } = attempt;
      const run = holderOf(attempt);
      return run && role === "work" && isSupervising(stateDir, run) ? { id, title, stage: state.name, run } : [];
    }),
    pullRequests: pullRequestsNow(workspace, needsYou).filter(({ tasks }) =>
      tasks.some((id) => !isFinished(readState(db, id)?.status ?? "review")),
    ),
    taken: allTaken(workspace).map(({ task, order }) => ({ id: task, path: order.worktree })),
    usage: totalUsage(begun.map(({ usage }) => usage)),
    attempts: begun.filter(({ role, by }) => role === "work" && by === undefined).length,
    stopped: last?.stopped ?? (wasKilled ? 'It was killed. "coppice run" carries on.' : null),
  };
}

/** The tasks that these attempts finished, and that have not been taken back. */
export function landedBy(attempts: Attempt[], titleOf: (id: string) => string | undefined): LandedTask[] {
  return attempts.flatMap((attempt) => {
    const { tasks, waiting = [], title, work, undoneBy, proposal, mergedAs } = attempt;
    const commit = undoneBy ? undefined : proposal ? mergedAs : landedAs(attempt);
    if (!commit) return [];
    const finished = tasks.filter((id) => !waiting.includes(id));
    return finished.map((id) => ({
      id,
      title: titleOf(id) ?? title,
      commit,
      changed: work !== undefined || proposal?.round !== undefined,
    }));
  });
}
