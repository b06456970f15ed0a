import type { AgentEvent } from "../../platform/agents/agent.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { endSessionsOf } from "../sessions/acp-host.ts";
import type { ActiveAttempt } from "./active-attempt.ts";
import type { Executor, Job, JobObserver, JobResult } from "./executor.ts";
import type { LiveGraph } from "./live-graph.ts";
import type { Pace } from "./pace.ts";

/** What a run that starts agents has besides. */
export interface AgentPool {
  executor: Executor;
  graph: LiveGraph;
  pace: Pace;
  /** Who must approve work before it is checked. */
  review: "agent" | "human" | undefined;
}

/** Has an agent take its turn at the attempt, with its transcript and its cost recorded as they come. */
export async function takeTurn(
  { executor, pace }: AgentPool,
  active: ActiveAttempt,
  job: Omit<Job, "attempt" | "target" | "limits">,
): Promise<JobResult> {
  const { run } = active;
  const { id, task, title, number, role } = active.attempt;

  function onEvent(event: AgentEvent): void {
    if (event.type === "usage") {
      active.update({ usage: event.usage });
      pace.spend(id, event.usage);
    }
    if (event.type === "tool" && event.title)
      run.emit({ type: "activity", attempt: active.attempt, text: event.title });
    // An agent that has done its work is left to finish: what it cost is spent either way.
    if (event.type === "tool" && pace.isOverBudget) active.callOff({ outcome: "interrupted", detail: pace.stopped });
  }

  const onBegin: JobObserver["onBegin"] = (place) => {
    active.update({ turn: { ...place, run: run.id, from: Date.now() } });
    active.enter("working");
    // It may have waited long for a worker.
    if (pace.isOverBudget) active.callOff({ outcome: "interrupted", detail: pace.stopped });
  };

  const limits = { idleMs: run.settings.idleTimeout, totalMs: run.settings.timeout };
  const result = await executor.execute(
    { ...job, limits, target: run.target.name, attempt: { id, task, title, number, role } },
    {
      signal: active.signal,
      transcript: transcriptPath(run.workspace, id),
      onBegin,
      onEvent,
      onStop: () => endSessionsOf(run.workspace, id),
    },
  );
  if (active.attempt.turn) active.update({ turn: { to: Date.now() } });
  pace.record(active.attempt, result);
  return result;
}
