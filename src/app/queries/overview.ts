import { holderOf, type StateName } from "../../model/attempt-state.ts";
import { graphOfTasks } from "../../model/graph/graph.ts";
import { type Progress, progressByParent } from "../../model/graph/outline.ts";
import type { Need } from "../../model/report.ts";
import type { FleetWorker } from "../../model/run.ts";
import { isFinished, isoTime, STATUSES, type Status, type Task } from "../../model/task.ts";
import { isSupervising } from "../../platform/process/liveness.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttempts } from "../../platform/store/attempts.ts";
import { allOutlines, statusCounts, tasksById } from "../../platform/store/queries.ts";
import { openRuns } from "../../platform/store/runs.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { readyIds } from "../../tracking/tasks/read.ts";
import { needsOf } from "../../work/people/needs.ts";

export interface RunOverview {
  id: string;
  /** `dead` is a run that was killed. The next one takes over its work. */
  state: "running" | "paused" | "dead";
  target: string;
  startedAt: string;
  attempts: { task: string; title: string; number: number; stage: StateName; worker?: string }[];
}

export interface Overview {
  counts: Record<Status | "ready", number>;
  /** The best few ready tasks. */
  next: Task[];
  inProgress: Task[];
  /** In review, blocked or failed: nothing happens to these until someone decides. */
  needsAttention: Task[];
  needsYou: Need[];
  /** The unfinished ones. */
  projects: (Task & { progress: Progress })[];
  runs: RunOverview[];
  /** Present when there is a queue to have any. */
  workers?: FleetWorker[];
}

const NEXT_FEW = 5;

export function overview(workspace: Workspace): Overview {
  const { db } = workspace;
  const ready = readyIds(workspace);
  const counted = statusCounts(db);
  const counts = Object.fromEntries(STATUSES.map((status) => [status, counted[status] ?? 0])) as Record<Status, number>;
  const projects = selectTasks(db, { kinds: ["project"], statuses: STATUSES.filter((status) => !isFinished(status)) });
  const progress = progressByParent(graphOfTasks(projects.length > 0 ? allOutlines(db) : []));
  return {
    counts: { ...counts, ready: ready.length },
    next: tasksById(db, ready.slice(0, NEXT_FEW)),
    inProgress: selectTasks(db, { statuses: ["in_progress"] }),
    needsAttention: selectTasks(db, { statuses: ["review", "blocked", "failed"] }),
    needsYou: needsOf(workspace),
    projects: projects.map((task) => ({ ...task, progress: progress.get(task.id) ?? { finished: 0, total: 0 } })),
    runs: runsUnderWay(workspace),
    workers: openRuns(db).find(({ id, workers }) => workers && isSupervising(workspace.stateDir, id))?.workers,
  };
}

export function runsUnderWay({ db, stateDir }: Workspace): RunOverview[] {
  const attempts = openAttempts(db);
  return openRuns(db).map(({ id, paused, target, startedAt }) => ({
    id,
    state: !isSupervising(stateDir, id) ? "dead" : paused ? "paused" : "running",
    target,
    startedAt: isoTime(startedAt),
    attempts: attempts
      .filter((attempt) => holderOf(attempt) === id)
      .map(({ task, title, number, state, turn }) => ({
        task,
        title,
        number,
        stage: state.name,
        worker: turn?.worker,
      })),
  }));
}
