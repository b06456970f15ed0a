import type { Attempt } from "../../model/attempt.ts";
import { type AttemptState, explanationOf, isWaiting, reportOf } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { describeHold, holdsOn } from "../../model/graph/readiness.ts";
import { gistOf } from "../../model/key-lines.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import { isFinished } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import type { TaskBrief, TreeTask } from "../../model/tracker.ts";
import { totalUsage } from "../../model/usage.ts";
import { attemptsAt, attemptsSince } from "../../platform/store/attempts.ts";
import { findBrief } from "../attempts/active-attempt.ts";
import { workOn } from "../attempts/claim.ts";
import type { Run } from "../attempts/run.ts";
import { inOrder, needIn, needsOf } from "../people/needs.ts";
import { landedBy } from "../people/report.ts";
import { workInScope } from "./scope.ts";

export interface Leftovers {
  unlanded: Attempt[];
  strayed: TreeTask[];
  stopped: string | undefined;
}

const STRAYED = "left the run's scope unfinished: its file is gone, or it was moved";

export async function summarise(
  run: Run,
  graph: TaskGraph,
  { unlanded, strayed, stopped }: Leftovers,
): Promise<RunSummary> {
  const { startedAt } = run.record;
  const ours = attemptsSince(run.workspace.db, startedAt).filter(({ id }) => run.attempts.has(id));
  const begunHere = ours.filter((attempt) => attempt.startedAt >= startedAt);
  const left = workInScope(graph).filter(({ status }) => !isFinished(status));
  const needs = needsOf(run.workspace);
  const briefs = await briefsOfUnexplained(
    run,
    left.filter(({ id }) => !needs.some((need) => need.id === id)),
  );
  const unfinished = [
    ...left.map((task) => ({ ...task, ...explained(reasonFor(run, graph, task, briefs.get(task.id))) })),
    ...strayed.map((task) => ({ ...task, reason: STRAYED, lines: [] })),
  ];
  const titleOf = (id: string) => graph.nodes.get(id)?.task.title;
  const waiting = new Set(unfinished.flatMap(({ id, status }) => (status === "open" ? [] : id)));
  return {
    run: run.id,
    target: run.target.name,
    complete: unfinished.length === 0,
    stopped: unfinished.length === 0 ? null : (stopped ?? null),
    checked: run.settings.verify !== undefined,
    landed: landedBy(ours, titleOf),
    needsYou: inOrder([...needs, ...[...briefs.values()].flatMap((brief) => needIn(brief) ?? [])]).filter(({ id }) =>
      waiting.has(id),
    ),
    flaky: ours.flatMap(({ task: id, title, flaky }) => (flaky ? { id, title, lines: flaky.split("\n") } : [])),
    unfinished: unfinished.map(({ id, title, status, reason, lines }) => ({ id, title, status, reason, lines })),
    unlanded: unlanded
      .filter(
        ({ task }) => (graph.root === null && !graph.nodes.has(task)) || graph.nodes.get(task)?.task.external === false,
      )
      .map(({ task: id, title, work }) => ({ id, title, branch: work?.branch ?? "" })),
    attempts: begunHere.filter(({ role }) => role === "work").length,
    usage: totalUsage(begunHere.map(({ usage }) => usage)),
    durationMs: Date.now() - startedAt,
  };
}

/** Only the tracker knows why a task waits that another clone set aside, or that its pull request has blocked. */
async function briefsOfUnexplained(run: Run, tasks: TreeTask[]): Promise<Map<string, TaskBrief>> {
  const briefs = new Map<string, TaskBrief>();
  const isUnexplained = ({ id, status }: TreeTask) =>
    status === "blocked" ||
    status === "failed" ||
    (status === "review" && !workOn(run, id).some((each) => run.attempts.has(each.id)));
  try {
    for (const { id } of run.signal.aborted ? [] : tasks.filter(isUnexplained)) {
      const brief = await findBrief(run, id);
      if (brief) briefs.set(id, brief);
    }
  } catch (error) {
    if (!(error instanceof CoppiceError)) throw error;
    run.workspace.warn(`The tracker could not say why some tasks wait. ${error.message}`);
  }
  return briefs;
}

function explained(whole: string): { reason: string; lines: string[] } {
  const [reason = "", ...lines] = gistOf(whole);
  return { reason, lines };
}

/** Its first line is the reason, and any others are the evidence. */
function reasonFor(
  { workspace }: Run,
  graph: TaskGraph,
  { id, status, assignee }: TreeTask,
  { resolution, awaitsVerdict }: Partial<TaskBrief> = {},
): string {
  const [hold] = holdsOn(graph, id);
  if (status === "open") return hold ? describeHold(hold, id) : "is ready";
  const last = attemptsAt(workspace.db, id).findLast(({ role }) => role === "work");
  if (last && !last.endedAt) return describeOpen(id, last.state);
  if (status === "in_progress") return `is held by ${assignee ?? "someone else"}`;
  if (status === "review") return awaitsVerdict ? `has not landed: ${resolution}` : "waits for someone to accept it";
  const report = last && reportOf(last);
  const why = last && report?.status === status ? (explanationOf(last) ?? report.message) : resolution;
  return `${status === "failed" ? "failed" : "is blocked"}${why ? `: ${why}` : ""}`;
}

function describeOpen(id: string, state: AttemptState): string {
  if (state.name === "reporting")
    return `has ended as ${state.ending.outcome}, which its tracker has yet to hear; run again`;
  if (!isWaiting(state)) return "is with another run";
  const next =
    state.name === "awaiting"
      ? `${suggestion("accept", id)} or ${suggestion("reject", id)}`
      : `run again, or ${suggestion("accept", id)}`;
  const [cause, ...evidence] = state.reason.split("\n");
  return [`has not landed: ${cause?.replace(/\.$/, "")}. Next: ${next}`, ...evidence].join("\n");
}
