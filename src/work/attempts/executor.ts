import type { Anchor } from "../../model/anchor.ts";
import type { AgentConversation, Attempt, TurnRecord } from "../../model/attempt.ts";
import type { Caller } from "../../model/caller.ts";
import type { AgentEvent, AgentResult } from "../../platform/agents/agent.ts";
import type { Failure } from "../../platform/agents/outage.ts";
import type { SavedWork } from "../../platform/worktrees/saved-work.ts";

/** Who takes a turn. With no `agent`, it is the executor's own. */
export interface AgentChoice {
  agent?: string | undefined;
  model?: string | undefined;
}

/** An agent's conversation about a task, and what that has cost so far. */
export interface Resumable extends AgentConversation {
  agent: string;
  costUsd?: number | undefined;
}

/** A file for the agent to read. Without `text`, it can be read only if the commit has it. */
export interface JobDocument {
  /** From the top of the worktree. */
  path: string;
  text?: string | undefined;
  /** The prompt lists these. It has already said where to find the others. */
  isOfPlan?: boolean;
}

/** All that is needed to carry out one attempt. It is plain data, so that it can travel to another machine. */
export interface Job extends AgentChoice {
  attempt: Pick<Attempt, "id" | "task" | "title" | "number" | "role">;
  prompt: string;
  documents?: JobDocument[];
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
  /** If one of these is the agent's, the turn goes on with it where it can. */
  resumable?: Resumable[];
  /** The tasks that may yet be tried again. The folders of their conversations are not given to this job. */
  unlanded?: string[];
  /** The run has other agents to go on with, so trouble with this one does not make a worker useless. */
  hasFallback?: boolean;
  /** The agent's longest silence, and longest turn. */
  limits: { idleMs: number; totalMs: number };
}

export interface JobObserver {
  signal: AbortSignal;
  /** Where the turn is recorded. Absent on a fleet worker, which sends its events to the run. */
  transcript?: string;
  /** The agent is about to begin. */
  onBegin(place: Pick<TurnRecord, "agent" | "worker" | "isCommand">): void;
  /** It has opened a conversation. */
  onOpen(conversation: AgentConversation): void;
  onEvent(event: AgentEvent): void;
  /** The agent has stopped. Its work is saved once this resolves. */
  onStop?(): Promise<void>;
}

export interface JobResult extends SavedWork, Omit<Failure, "outcome"> {
  /** `code_gone`: none of the anchors could be found, so no agent was started. `unavailable` with no `outage`: the machine is at fault. */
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

/** For a job that no agent began. */
export function resultWithoutTurn(outcome: JobResult["outcome"], detail = ""): JobResult {
  return { outcome, detail, usage: {}, leftOut: [], unresolved: [] };
}
