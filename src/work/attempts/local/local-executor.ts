import { delimiter, join } from "node:path";
import { callerVariables } from "../../../model/caller.ts";
import { CoppiceError, messageOf } from "../../../model/errors.ts";
import { oneLine } from "../../../model/text.ts";
import type { Agent } from "../../../platform/agents/agent.ts";
import { findAgent } from "../../../platform/agents/catalog.ts";
import { execAgent } from "../../../platform/agents/exec.ts";
import { toolServer } from "../../../platform/agents/tool-server.ts";
import { type ProcessLedger, tracked } from "../../../platform/process/commands.ts";
import { agentEnvironment } from "../../../platform/process/environment.ts";
import type { Settings } from "../../../platform/project/settings.ts";
import { binFolder } from "../../../platform/worktrees/run-folder.ts";
import { carryOver, saveWork, unresolvedIn } from "../../../platform/worktrees/saved-work.ts";
import { Worktree } from "../../../platform/worktrees/worktree.ts";
import type { Executor, Job, JobObserver, JobResult } from "../executor.ts";
import { brief } from "./briefing.ts";

export interface LocalOptions {
  root: string;
  /** Made by `makeRunFolder`. */
  folder: string;
  settings: Settings;
  ledger: ProcessLedger;
  /** A shell command to use when a job names no agent, in place of the `agent` setting. */
  exec?: string;
  /** Given to every agent. */
  env?: Record<string, string>;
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
    const worktree =
      this.#idle.pop() ?? new Worktree(join(this.#options.folder, `worker-${++this.#made}`), this.#options);
    try {
      await worktree.reset(job.base, job.branch);
      const problem = await worktree.prepare(job.base, observer.signal);
      if (observer.signal.aborted) return { ...NOTHING, outcome: "cancelled", detail: "" };
      if (problem) return { ...NOTHING, outcome: "unavailable", detail: problem };
      return await this.#takeTurn(worktree, job, observer);
    } finally {
      this.#idle.push(worktree);
    }
  }

  async close(): Promise<void> {}

  async #takeTurn(worktree: Worktree, job: Job, { signal, onBegin, onEvent, onStop }: JobObserver): Promise<JobResult> {
    const { settings, ledger } = this.#options;
    const agent = this.#agent(job.agent);
    const carried = job.carry === undefined ? undefined : await carryOver(worktree, job.carry);
    const briefing = await brief(job, worktree.path, carried);
    if ("gone" in briefing) return { ...NOTHING, outcome: "code_gone", detail: briefing.gone };
    const env = this.#environment(job, agent);
    const request = {
      cwd: worktree.path,
      prompt: briefing.prompt,
      env,
      mcpServers: [toolServer(worktree.path, env)],
      model: job.model ?? (job.agent === undefined ? settings.model : undefined),
      ...job.limits,
    };
    onBegin({
      agent: agent.name,
      worker: worktree.path.slice(this.#options.folder.length + 1),
      worktree: worktree.path,
    });
    const { outcome, detail, usage } = await tracked(ledger, (onStart) =>
      agent.run({ ...request, signal, onStart, onEvent }),
    );
    await onStop?.();
    if (job.branch === undefined) return { ...NOTHING, outcome, detail, usage };

    try {
      const { work, leftOut } = await saveWork(worktree, { ...job, branch: job.branch });
      const unresolved = work && carried ? await unresolvedIn(worktree.path, work.commit) : [];
      return { outcome, detail, usage, work, leftOut, unresolved };
    } catch (error) {
      const problem = `The work could not be committed, so its files are in ${worktree.setAside(job.attempt.id)}. ${messageOf(error)}`;
      return { ...NOTHING, outcome: "failed", detail: problem, usage };
    }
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

  #environment({ attempt }: Job, agent: Agent): Record<string, string> {
    const { id, task, role } = attempt;
    return agentEnvironment({
      ...this.#options.env,
      ...callerVariables({ conversation: id, attempt: id, task, role, actor: `agent:${agent.name}` }),
      PATH: [binFolder(this.#options.folder), process.env.PATH].filter(Boolean).join(delimiter),
      COPPICE_TASK_TITLE: oneLine(attempt.title),
      COPPICE_ATTEMPT: `${attempt.number}`,
    });
  }
}
