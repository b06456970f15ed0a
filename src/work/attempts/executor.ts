import type { Anchor } from "../../model/anchor.ts";
import type { Attempt, TurnRecord } from "../../model/attempt.ts";
import type { Caller } from "../../model/caller.ts";
import type { AgentEvent, AgentResult } from "../../platform/agents/agent.ts";
import type { SavedWork } from "../../platform/worktrees/saved-work.ts";

/** All that is needed to carry out one attempt. It is plain data, so that it can travel to another machine. */
export interface Job {
  attempt: Pick<Attempt, "id" | "task" | "title" | "number" | "role">;
  prompt: string;
  /** Their code is added to the prompt as it is in the worktree. */
  anchors: Anchor[];
  /** The job makes no sense once all of them are gone. */
  needsAnchors?: boolean;
  /** The commit to start from. */
  base: string;
  /** The branch that the work is for. The worktree has one of this name, at `base`. */
  target: string;
  /** An earlier attempt's work, as one commit, to be put on top of `base` for the agent to go on with. */
  carry?: { attempt: string; commit: string };
  /** An earlier attempt that left no commit, but ignored files for the agent to go on with. */
  keptBy?: string;
  /** Each is pointed at the work. A review has none, and what it changes is dropped. */
  refs: string[];
  /** Paths whose changes are left out of the work. */
  protect: string[];
  /** Absent for the executor's own choice. */
  agent?: string;
  model?: string;
  /** The agent's longest silence, and longest turn. */
  limits: { idleMs: number; totalMs: number };
}

export interface JobObserver {
  signal: AbortSignal;
  /** Where the turn is recorded. Absent on a fleet worker, which sends its events to the run. */
  transcript?: string;
  /** The agent is about to begin. */
  onBegin(place: Pick<TurnRecord, "agent" | "worker" | "isCommand">): void;
  onEvent(event: AgentEvent): void;
  /** The agent has stopped. Its work is saved once this resolves. */
  onStop?(): Promise<void>;
}

export interface JobResult extends SavedWork {
  /** `code_gone`: none of the anchors could be found, so no agent was started. */
  outcome: AgentResult["outcome"] | "code_gone";
  detail: string;
  usage: AgentResult["usage"];
  /** Of the one commit that the agent made. */
  commitMessage?: string | undefined;

  /** Files that still hold the markers of a conflict with the carried work. */
  unresolved: string[];
}

/** Carries out attempts, in this process or elsewhere. */
export interface Executor {
  /** How many attempts it can take at the moment. Absent when that is for this machine's CPUs and memory to say. */
  readonly slots?: number;
  /** Throws unless it could start these agents. Undefined stands for its own choice. */
  checkAgents(agents: (string | undefined)[]): void;
  /** Ends soon after the signal aborts, with the work so far. Rejects if something went wrong around the agent. */
  execute(job: Job, observer: JobObserver): Promise<JobResult>;
  close(): Promise<void>;
}

export function callerFor({ id, task, role }: Job["attempt"], agent: string): Caller {
  return { role, conversation: id, attempt: id, task, actor: `agent:${agent}` };
}
