import { branchFor } from "../../../model/attempt.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { oneLine } from "../../../model/text.ts";
import type { Agent, AgentResult } from "../../../platform/agents/agent.ts";
import { findAgent } from "../../../platform/agents/catalog.ts";
import { execAgent } from "../../../platform/agents/exec.ts";
import type { Launcher } from "../../../platform/agents/launcher.ts";
import type { Settings } from "../../../platform/project/settings.ts";
import { underPolicy } from "../../../platform/sandbox/place.ts";
import { readAgentMessage } from "../../../platform/worktrees/agent-message.ts";
import { carryOver, unresolvedIn } from "../../../platform/worktrees/carry.ts";
import { Worktree } from "../../../platform/worktrees/worktree.ts";
import type { Worktrees } from "../../../platform/worktrees/worktrees.ts";
import { callerFor, type Executor, type Job, type JobObserver, type JobResult } from "../executor.ts";
import { completePrompt } from "./worktree-prompt.ts";

export interface LocalOptions {
  worktrees: Worktrees;
  launcher: Launcher;
  settings: Settings;
  /** A shell command to use when a job names no agent, in place of the `agent` setting. */
  exec?: string;
}

const NOTHING = { usage: {}, leftOut: [], unresolved: [] };

/** Runs each attempt on this machine, in a worktree that no other is using. */
export class LocalExecutor implements Executor {
  readonly #options: LocalOptions;
  readonly #idle: Worktree[] = [];
  #made = 0;

  constructor(options: LocalOptions) {
    this.#options = options;
  }

  checkAgents(agents: (string | undefined)[]): void {
    for (const name of new Set(agents)) this.#agent(name).checkInstalled();
  }

  async execute(job: Job, observer: JobObserver): Promise<JobResult> {
    const worktree = this.#idle.pop() ?? new Worktree(this.#options.worktrees, `worker-${++this.#made}`);
    // One that met an error is not used again: it may hold work that is yet to be saved.
    const result = await this.#executeIn(worktree, job, observer);
    this.#idle.push(worktree);
    return result;
  }

  close(): Promise<void> {
    return this.#options.launcher.close();
  }

  async #executeIn(worktree: Worktree, job: Job, observer: JobObserver): Promise<JobResult> {
    const { attempt, base, target, carry, refs, protect } = job;
    await worktree.reset({ commit: base, branches: [branchFor(attempt), target] });
    const problem = await worktree.prepare(observer.signal);
    if (observer.signal.aborted) return { ...NOTHING, outcome: "cancelled", detail: "" };
    if (problem) return { ...NOTHING, outcome: "unavailable", detail: problem };

    const carried = carry && (await carryOver(worktree, carry));
    if (job.keptBy) worktree.restoreKept(job.keptBy);
    const completed = await completePrompt(job, worktree.path, carried);
    if ("gone" in completed) return { ...NOTHING, outcome: "code_gone", detail: completed.gone };

    const save = refs.length > 0 ? worktree.expectWork({ attempt: attempt.id, base, refs, protect }) : undefined;
    const { outcome, detail, usage } = await this.#takeTurn(worktree, { ...job, prompt: completed.prompt }, observer);
    await observer.onStop?.();
    const commitMessage = readAgentMessage(worktree.path);
    const saved = await save?.();
    const unresolved = saved?.commit && carried ? await unresolvedIn(worktree.path, saved.commit) : [];
    return { ...NOTHING, ...saved, outcome, detail, usage, commitMessage, unresolved };
  }

  #takeTurn(worktree: Worktree, job: Job, { signal, transcript, onBegin, onEvent }: JobObserver): Promise<AgentResult> {
    const { launcher, settings } = this.#options;
    const { title, number } = job.attempt;
    const agent = this.#agent(job.agent);
    onBegin({ agent: agent.name, worker: worktree.name, isCommand: agent.isCommand });
    const turn = launcher.launch({
      agent,
      caller: callerFor(job.attempt, agent.name),
      place: agent.isCommand ? worktree.place : underPolicy(worktree.place, settings.permissions),
      prompt: job.prompt,
      model: job.model ?? (job.agent === undefined ? settings.model : undefined),
      closingCall: job.attempt.role === "work" ? { operation: "reminder", input: {} } : undefined,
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
