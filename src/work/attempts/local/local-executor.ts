import { branchFor } from "../../../model/attempt.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { oneLine } from "../../../model/text.ts";
import { totalUsage } from "../../../model/usage.ts";
import type { Agent, AgentEvent, AgentResult } from "../../../platform/agents/agent.ts";
import { findAgent } from "../../../platform/agents/catalog.ts";
import { execAgent } from "../../../platform/agents/exec.ts";
import type { AgentCalls, Launcher } from "../../../platform/agents/launcher.ts";
import type { Settings } from "../../../platform/project/settings.ts";
import { underPolicy } from "../../../platform/sandbox/place.ts";
import { readAgentMessage } from "../../../platform/worktrees/agent-message.ts";
import type { Worktrees } from "../../../platform/worktrees/worktrees.ts";
import {
  callerFor,
  type Executor,
  type Job,
  type JobObserver,
  type JobResult,
  type Resumable,
  resultWithoutTurn,
} from "../executor.ts";
import { carryOver, unresolvedIn } from "./carry.ts";
import { supplyDocuments } from "./documents.ts";
import { type Desk, WorkerPool } from "./worker-pool.ts";
import { completePrompt, type Prompts } from "./worktree-prompt.ts";

export interface LocalOptions {
  worktrees: Worktrees;
  launcher: Launcher;
  settings: Settings;
  /** A shell command to use when a job names no agent, in place of the `agent` setting. */
  exec?: string;
}

/** A job, with who does it and where. */
interface Assignment {
  job: Job;
  observer: JobObserver;
  agent: Agent;
  desk: Desk;
  worker: string;
  /** The conversation to go on with. */
  resumed: Resumable | undefined;
}

const WORKERS_CALLS: AgentCalls = {
  listening: { operation: "listen", input: {} },
  closing: { operation: "reminder", input: {} },
  asking: ({ text, options }) => ({ operation: "ask", input: { question: text, options } }),
};

/** Runs each attempt on this machine, in a worktree that no other is using. */
export class LocalExecutor implements Executor {
  readonly #options: LocalOptions;
  readonly #pool: WorkerPool;
  /** For each slot that there has been, whether an agent has it. */
  readonly #isBusy: boolean[] = [];

  constructor(options: LocalOptions) {
    this.#options = options;
    this.#pool = new WorkerPool(options.worktrees);
  }

  checkAgents(agents: (string | undefined)[]): void {
    for (const name of new Set(agents)) this.#agent(name).checkInstalled();
  }

  async execute(job: Job, observer: JobObserver): Promise<JobResult> {
    const agent = this.#agent(job.agent);
    const slot = this.#isBusy.includes(false) ? this.#isBusy.indexOf(false) : this.#isBusy.length;
    this.#isBusy[slot] = true;
    try {
      const earlier = job.resumable?.find((conversation) => conversation.agent === agent.name && !agent.isCommand);
      const desk = this.#pool.take(job, earlier?.folder, this.#isBusy.length);
      const resumed = desk.folder === earlier?.folder ? earlier : undefined;
      // One that met an error is not used again: it may hold work that is yet to be saved.
      const result = await this.#carryOut({ job, observer, agent, desk, resumed, worker: `worker-${slot + 1}` });
      this.#pool.giveBack(desk);
      return result;
    } finally {
      this.#isBusy[slot] = false;
    }
  }

  close(): Promise<void> {
    return this.#options.launcher.close();
  }

  async #carryOut(assignment: Assignment): Promise<JobResult> {
    const { job, observer, agent, desk, worker } = assignment;
    const { worktree } = desk;
    const { attempt, base, target, carry, refs, protect } = job;
    await worktree.reset({ commit: base, branches: [branchFor(attempt), target] });
    const problem = await worktree.prepare(observer.signal);
    if (observer.signal.aborted) return resultWithoutTurn("cancelled");
    if (problem) return resultWithoutTurn("unavailable", problem);

    const carried = carry && (await carryOver(worktree, carry, observer.signal));
    const documents = supplyDocuments(worktree, job.documents);
    if (job.keptBy) worktree.restoreKept(job.keptBy);
    const canRunCommands = !agent.hasOwnSandbox || this.#options.worktrees.sandbox.isOn;
    const prompts = await completePrompt(job, worktree.path, { carried, documents, canRunCommands });
    if ("gone" in prompts) return resultWithoutTurn("code_gone", prompts.gone);

    const save = refs.length > 0 ? worktree.expectWork({ attempt: attempt.id, base, refs, protect }) : undefined;
    observer.onBegin({ agent: agent.name, worker, isCommand: agent.isCommand });
    const { sessionId: _, ...result } = await this.#converse(assignment, prompts);
    await observer.onStop?.();
    const commitMessage = readAgentMessage(worktree.path);
    const saved = await save?.();
    const unresolved = saved?.commit && carried ? await unresolvedIn(worktree.path, saved.commit) : [];
    return { leftOut: [], ...saved, ...result, commitMessage, unresolved };
  }

  /** A conversation that is gone, or that fails before the agent has done anything, gives way to a new one. */
  async #converse(assignment: Assignment, prompts: Prompts): Promise<AgentResult> {
    const { observer, resumed } = assignment;
    if (!resumed) return this.#takeTurn(assignment, prompts.first, observer.onEvent);
    let hasActed = false;
    const result = await this.#takeTurn(assignment, prompts.next, (event: AgentEvent) => {
      hasActed ||= event.type === "tool";
      observer.onEvent(event);
    });
    const { outcome, sessionId, usage } = result;
    const isDeadEnd =
      sessionId === undefined
        ? outcome !== "cancelled" && outcome !== "rate_limited"
        : outcome === "failed" && !hasActed;
    if (!isDeadEnd) return result;
    const afresh = await this.#takeTurn({ ...assignment, resumed: undefined }, prompts.first, observer.onEvent);
    return { ...afresh, usage: totalUsage([usage, afresh.usage]) };
  }

  #takeTurn(
    { job, observer: { signal, transcript, onOpen }, agent, desk, resumed }: Assignment,
    prompt: string,
    onEvent: JobObserver["onEvent"],
  ): Promise<AgentResult> {
    const { launcher, settings, worktrees } = this.#options;
    const { worktree, folder } = desk;
    const { task, title, number, role } = job.attempt;
    const turn = launcher.launch({
      agent,
      caller: callerFor(job.attempt, agent.name),
      place: agent.isCommand ? worktree.place : underPolicy(worktree.place, settings.permissions),
      checkout: worktrees.options.repository.checkout,
      prompt,
      resume: resumed?.id,
      priorCostUsd: resumed?.costUsd,
      onOpen(id) {
        if (role !== "work") return;
        desk.tasks.add(task);
        onOpen({ id, folder });
      },
      model: job.model ?? (job.agent === undefined ? settings.model : undefined),
      calls: role === "work" ? WORKERS_CALLS : undefined,
      env: { ...worktree.env, COPPICE_TASK_TITLE: oneLine(title), COPPICE_ATTEMPT: `${number}` },
      ...{ ...job.limits, signal, transcript, onEvent },
    });
    return turn.result;
  }

  #agent(name: string | undefined): Agent {
    const { settings, exec } = this.#options;
    if (name === undefined && exec !== undefined) return execAgent(exec);
    const chosen = name ?? settings.agent;
    if (chosen !== undefined) return findAgent(chosen, settings.agents, settings);
    throw new CoppiceError(
      "usage",
      "Say who does the work: --agent NAME (claude, codex, gemini or opencode) or --exec COMMAND.",
    );
  }
}
