import { readyGroups } from "../../model/graph/task-groups.ts";
import type { AgentEvent } from "../../platform/agents/agent.ts";
import { failureIn } from "../../platform/agents/outage.ts";
import { git } from "../../platform/git/git.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { endSessionsOf } from "../sessions/acp-host.ts";
import type { ActiveAttempt } from "./active-attempt.ts";
import { type Executor, type Job, type JobObserver, type JobResult, resultWithoutTurn } from "./executor.ts";
import type { LiveGraph } from "./live-graph.ts";
import type { Booking } from "./outages.ts";
import type { Pace } from "./pace.ts";
import { refund } from "./refund.ts";
import type { RepeatedErrors } from "./repeated-errors.ts";

/** What a run that starts agents has besides. */
export interface AgentPool {
  executor: Executor;
  graph: LiveGraph;
  pace: Pace;
  repeatedErrors: RepeatedErrors;
  /** The tasks that it has begun and may try again, oldest first. */
  unlanded: Set<string>;
  /** Who must approve work before it is checked. */
  review: "agent" | "human" | undefined;
}

type TurnJob = Omit<Job, "attempt" | "target" | "limits" | "unlanded" | "hasFallback">;

const MOST_UNLANDED = 200;

/** Has the job's agent or a fallback take its turn at the attempt, once one can, and learns from how that ends. */
export async function takeTurn(agents: AgentPool, active: ActiveAttempt, job: TurnJob): Promise<JobResult> {
  const { pace } = agents;
  const booking = await pace.outages.book({ agent: job.agent, model: job.model }, active.signal);
  if (!booking) return resultWithoutTurn("cancelled", pace.stopped);
  try {
    const { agent, model } = booking.choice;
    const ended = await execute(agents, active, { ...job, agent, model }, booking);
    const result = await withBlame(agents, active, job, ended, booking);
    pace.record(active.attempt, result);
    return result;
  } finally {
    booking.release();
  }
}

/** Records the turn's transcript, conversation and cost as they come. */
async function execute(agents: AgentPool, active: ActiveAttempt, job: TurnJob, booking: Booking): Promise<JobResult> {
  const { executor, pace } = agents;
  const { run } = active;
  const { id, task, title, number, role } = active.attempt;

  function onEvent(event: AgentEvent): void {
    if (event.type === "usage") {
      active.update({ usage: event.usage });
      pace.spend(id, event.usage);
    }
    if (event.type !== "tool") return;
    booking.confirm();
    if (event.title) run.emit({ type: "activity", attempt: active.attempt, text: event.title });
    // An agent that has done its work is left to finish: what it cost is spent either way.
    if (pace.isOverBudget) active.callOff({ outcome: "interrupted", detail: pace.stopped });
  }

  const onBegin: JobObserver["onBegin"] = (place) => {
    active.update({ turn: { ...place, run: run.id, from: Date.now() } });
    active.enter("working");
    // It may have waited long for a worker.
    if (pace.isOverBudget) active.callOff({ outcome: "interrupted", detail: pace.stopped });
  };

  const result = await executor.execute(
    {
      ...job,
      attempt: { id, task, title, number, role },
      target: run.target.name,
      limits: { idleMs: run.settings.idleTimeout, totalMs: run.settings.timeout },
      unlanded: [...agents.unlanded].slice(-MOST_UNLANDED),
      hasFallback: pace.outages.hasFallback,
    },
    {
      signal: active.signal,
      transcript: transcriptPath(run.workspace, id),
      onBegin,
      onOpen: (conversation) => active.update({ turn: { conversation } }),
      onEvent,
      onStop: () => endSessionsOf(run.workspace, id),
    },
  );
  if (active.attempt.turn) active.update({ turn: { to: Date.now(), isTooLong: result.isTooLong || undefined } });
  return result;
}

/** Tells the booking whether its agent works. An error that other tasks have just met too becomes an outage. */
async function withBlame(
  { graph, repeatedErrors }: AgentPool,
  { run, attempt }: ActiveAttempt,
  job: TurnJob,
  result: JobResult,
  booking: Booking,
): Promise<JobResult> {
  const { outcome, outage, unexplained, detail, commit } = result;
  if (outage) booking.fail(outage, detail);
  if (outage || outcome === "cancelled" || !attempt.turn) return result;

  const isSuspect = unexplained && !attempt.said?.gaveUp && !attempt.said?.question && !attempt.verdict;
  if (!isSuspect || (await hasChanged(run.workspace.root, job.carry?.commit, commit))) {
    repeatedErrors.breakOff(booking.key, attempt);
    booking.succeed();
    return result;
  }
  const ready = readyGroups(await graph.fresh(), false).map(({ task }) => task.id);
  const blame = repeatedErrors.blame(booking.key, attempt, unexplained, ready);
  if (!blame) return result;
  const explained = `${detail}\nThe same error ended its turns at ${blame.tasks.join(", ")}, so it is not counted against them.`;
  booking.fail(blame.outage, explained);
  await refund(run, blame.charged);
  return { ...result, ...failureIn(blame.outage), detail: explained };
}

/** Whether the turn changed any file, beyond the work that it was given to go on with. */
async function hasChanged(root: string, carried: string | undefined, work: string | undefined): Promise<boolean> {
  if (carried === undefined || work === undefined) return work !== undefined;
  const patchId = async (commit: string) => {
    const input = await git(root, ["diff-tree", "-p", "-U0", "--full-index", `${commit}^`, commit]);
    return git(root, ["patch-id", "--stable"], { input: `${input}\n` });
  };
  return (await patchId(carried)) !== (await patchId(work));
}
