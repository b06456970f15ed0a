import { type Attempt, totalUsage, type Usage } from "../../model/attempt.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { describeHold, holdsOn } from "../../model/graph/readiness.ts";
import { isFinished, type Status } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import type { TreeTask } from "../../model/tracker.ts";
import { attemptsAt, attemptsSince } from "../../platform/store/attempts.ts";
import type { Run } from "../attempts/run.ts";
import { workInScope } from "./scope.ts";

export interface RunSummary {
  run: string;
  target: string;
  /** Whether every task in the run's scope is finished. */
  complete: boolean;
  /** Why the run ended before it had done all that it could. */
  stopped: string | null;
  /** False when work landed with no check. */
  checked: boolean;
  landed: { id: string; title: string; commit: string }[];
  unfinished: { id: string; title: string; status: Status; reason: string }[];
  /** Branches that hold work which has not landed. */
  unlanded: { id: string; title: string; branch: string }[];
  attempts: number;
  usage: Usage;
  durationMs: number;
  /** Only with `--pr`. Null if there was nothing to deliver, or the run was interrupted. */
  pullRequest?: { number: number; url: string } | null;
}

export function summarise(run: Run, graph: TaskGraph, unlanded: Attempt[], stopped: string | undefined): RunSummary {
  const { startedAt } = run.record;
  const ours = attemptsSince(run.workspace.db, startedAt).filter(({ id }) => run.attempts.has(id));
  const begunHere = ours.filter((attempt) => attempt.startedAt >= startedAt);
  const unfinished = workInScope(graph).filter(({ status }) => !isFinished(status));
  const titleOf = (id: string) => graph.nodes.get(id)?.task.title ?? id;
  return {
    run: run.id,
    target: run.target.name,
    complete: unfinished.length === 0,
    stopped: unfinished.length === 0 ? null : (stopped ?? null),
    checked: run.settings.verify !== undefined,
    landed: ours.flatMap(({ landed: commit, tasks, waiting = [] }) =>
      commit ? tasks.filter((id) => !waiting.includes(id)).map((id) => ({ id, title: titleOf(id), commit })) : [],
    ),
    unfinished: unfinished.map((task) => ({
      id: task.id,
      title: task.title,
      status: task.status,
      reason: reasonFor(run, graph, task),
    })),
    unlanded: unlanded
      .filter(({ task }) => graph.root === null || graph.nodes.has(task))
      .map(({ task: id, title, branch = "" }) => ({ id, title, branch })),
    attempts: begunHere.filter(({ role }) => role === "work").length,
    usage: totalUsage(begunHere.map(({ usage }) => usage)),
    durationMs: Date.now() - startedAt,
  };
}

function reasonFor({ workspace }: Run, graph: TaskGraph, { id, status, assignee }: TreeTask): string {
  const [hold] = holdsOn(graph, id);
  if (status === "open") return hold ? describeHold(hold, id) : "is ready";
  const last = attemptsAt(workspace.db, id).findLast(({ role }) => role === "work");
  if (last && !last.endedAt) {
    if (last.report) return `has ended as ${last.outcome}, which its tracker has yet to hear; run again`;
    if (last.run) return "is with another run";
    const next =
      last.stage === "awaiting"
        ? `${suggestion("accept", id)} or ${suggestion("reject", id)}`
        : `run again, or ${suggestion("accept", id)}`;
    return `has not landed: ${last.detail}. Next: ${next}`;
  }
  if (status === "in_progress") return `is held by ${assignee ?? "someone else"}`;
  if (status === "review") return "waits for someone to accept it";
  const why = last?.report?.status === status && (last.detail ?? last.report.message)?.split("\n", 1)[0];
  return `${status === "failed" ? "failed" : "is blocked"}${why ? `: ${why}` : ""}`;
}
