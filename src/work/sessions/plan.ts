import type { Answer } from "../../model/call.ts";
import { CoppiceError } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import type { AgentEvent, AgentResult } from "../../platform/agents/agent.ts";
import { findAgent } from "../../platform/agents/catalog.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { underPolicy } from "../../platform/sandbox/place.ts";
import { childrenOf } from "../../platform/store/queries.ts";
import { checkoutPlace } from "../../platform/worktrees/checkout-place.ts";
import { addTask } from "../../tracking/tasks/add.ts";
import { noticeAll } from "../../tracking/tasks/freshness.ts";
import { removeTasks } from "../../tracking/tasks/remove.ts";
import { takeSingleTurn } from "./single-turn.ts";

export interface PlannerOptions {
  agent?: string;
  model?: string;
  answer: Answer;
  signal: AbortSignal;
  onEvent(event: AgentEvent): void;
}

const TITLE_CHARACTERS = 100;

/** Has an agent fill a new draft with tasks. A draft that gained none is removed, and one cut short is kept. */
export async function planGoal(
  workspace: Workspace,
  goal: string,
  { answer, signal, onEvent, ...asked }: PlannerOptions,
): Promise<AgentResult & { draft: string }> {
  const settings = requireSettings(workspace.root);
  const name = asked.agent ?? settings.agent;
  if (name === undefined) {
    throw new CoppiceError("usage", "Say who plans: --agent NAME (claude, codex, gemini or opencode).");
  }
  // It works in the user's own checkout.
  const agent = findAgent(name, settings.agents, { permissions: "read-only" });
  agent.checkInstalled();
  await requireSandbox(settings);
  const title = titleOf(goal);
  const { id: draft } = addTask(workspace, { title, description: goal.trim() === title ? "" : goal, kind: "draft" });

  const conversation = randomId("plan");
  const result = await takeSingleTurn(workspace, settings, conversation, answer, {
    agent,
    caller: { conversation, role: "plan", task: draft, actor: `agent:${name}` },
    place: underPolicy(await checkoutPlace(workspace, settings, workspace.repository.checkout), "read-only"),
    prompt: planPrompt(goal, draft),
    transcript: transcriptPath(workspace, conversation),
    model: asked.model ?? (name === settings.agent ? settings.model : undefined),
    idleMs: settings.idleTimeout,
    totalMs: settings.timeout,
    signal,
    onEvent,
  });

  noticeAll(workspace, "unfinished");
  if (childrenOf(workspace.db, draft).length > 0) return { ...result, draft };
  removeTasks(workspace, [draft], { force: true });
  throw new CoppiceError("unavailable", `${name} wrote no tasks, so there is no plan. ${result.detail}`.trim());
}

/** The first line with words in it, past any front matter and without its heading marks. */
function titleOf(goal: string): string {
  const lines = goal.replace(/^\s*---\r?\n[\s\S]*?\n---/, "").split(/[\r\n]/);
  const first = lines.find((line) => /[\p{L}\p{N}]/u.test(line));
  if (first === undefined) throw new CoppiceError("usage", "Give a goal: some words, or a file that has them.");
  const characters = [...first.replace(/^\s*#+\s/, "").trim()];
  return characters.slice(0, TITLE_CHARACTERS).join("") + (characters.length > TITLE_CHARACTERS ? "…" : "");
}

function planPrompt(goal: string, draft: string): string {
  return `# Plan this goal

${goal.trim()}

## How to plan

Read the repository first, and change nothing in it. Then write the plan as tasks under ${draft}, with add_task.

- A task is one change that an agent can make and test alone, knowing only its title, its description and its code.
  Say what to change and how to tell that it works.
- Give it \`verify\`: a shell command, run at the top of the repository, that fails now and passes once the task is done.
- Anchor it with \`at\` to the code that it changes, as PATH#Symbol where you can. For a new file, use the code that will call it.
- Give \`depends_on\` only where a task needs another's result: tasks that wait for nothing run at the same time.
- Each task lands alone and must leave the checks passing, so a change and its tests belong together.
- Look with list_tasks for work that is recorded already, and depend on it rather than repeat it.
- Without those tools, run: coppice add TITLE --parent ${draft} -d TEXT --at ANCHOR --verify COMMAND --after ID

End with a few sentences on what you assumed, and on anything that the user must decide.`;
}
