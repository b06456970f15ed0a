import type { AgentEvent } from "../../platform/agents/agent.ts";
import { openTranscript } from "../../platform/agents/transcript.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { endSessionsOf } from "../sessions/acp-host.ts";
import type { Assignment } from "./assignment.ts";
import type { Executor, Job, JobObserver, JobResult } from "./executor.ts";
import type { LiveGraph } from "./live-graph.ts";
import type { Pace } from "./pace.ts";

/** What a run that starts agents has besides. */
export interface Crew {
  executor: Executor;
  graph: LiveGraph;
  pace: Pace;
  /** Who must approve work before it is checked. */
  review: "agent" | "human" | undefined;
}

/** Has an agent take its turn at the attempt, with its transcript and its cost recorded as they come. */
export async function takeTurn(
  { executor, pace }: Crew,
  assignment: Assignment,
  job: Omit<Job, "attempt" | "limits">,
): Promise<JobResult> {
  const { run } = assignment;
  const { id, task, title, number, role } = assignment.attempt;
  const transcript = openTranscript(transcriptPath(run.workspace, id));

  function onEvent(event: AgentEvent): void {
    transcript.append(event);
    if (event.type === "usage") {
      assignment.update({ usage: event.usage });
      pace.spend(id, event.usage);
    }
    if (event.type === "tool" && event.title)
      run.emit({ type: "activity", attempt: assignment.attempt, text: event.title });
    // An agent that has done its work is left to finish: what it cost is spent either way.
    if (event.type === "tool" && pace.isOverBudget)
      assignment.callOff({ outcome: "interrupted", detail: pace.stopped });
  }

  const onBegin: JobObserver["onBegin"] = (place) => {
    assignment.enter("working", { ...place, turn: { run: run.id, from: Date.now() } });
    // It may have waited long for a worker.
    if (pace.isOverBudget) assignment.callOff({ outcome: "interrupted", detail: pace.stopped });
  };

  try {
    const limits = { idleMs: run.settings.idleTimeout, totalMs: run.settings.timeout };
    const result = await executor.execute(
      { ...job, limits, attempt: { id, task, title, number, role } },
      { signal: assignment.signal, onBegin, onEvent, onStop: () => endSessionsOf(run.workspace, id) },
    );
    const { turn } = assignment.attempt;
    if (turn) assignment.update({ turn: { ...turn, to: Date.now() } });
    pace.record(assignment.attempt, result);
    return result;
  } finally {
    transcript.close();
  }
}
