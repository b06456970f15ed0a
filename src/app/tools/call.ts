import type { Caller } from "../../model/caller.ts";
import { Capabilities } from "../../model/capabilities/sessions.ts";
import { CoppiceError } from "../../model/errors.ts";
import { describeEnds } from "../../model/session.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { answerWith, type ToolAnswer, type ToolCall } from "./answer.ts";
import { readInput } from "./arguments.ts";
import { runBackgroundTool } from "./background.ts";
import { type BackgroundToolName, type Input, isBackgroundTool, type ToolName, toolsFor } from "./definitions.ts";
import { getTaskTool, listTasksTool } from "./reading.ts";
import { addTaskTool, claimTaskTool, completeTaskTool, reviewTaskTool, updateTaskTool } from "./writing.ts";

export interface ToolContext {
  workspace: Workspace;
  /** Without them, a background tool answers that its capability is missing. */
  capabilities?: Capabilities;
}

type TaskToolName = Exclude<ToolName, BackgroundToolName>;
type Handler<Name extends ToolName> = (
  workspace: Workspace,
  caller: Caller,
  input: Input<Name>,
) => string | Promise<string>;

const HANDLERS: { [Name in TaskToolName]: Handler<Name> } = {
  add_task: addTaskTool,
  list_tasks: listTasksTool,
  get_task: getTaskTool,
  claim_task: claimTaskTool,
  update_task: updateTaskTool,
  complete_task: completeTaskTool,
  review_task: reviewTaskTool,
};

const MOST_WARNINGS = 3;

/** Acts as the call's caller, whoever opened the workspace. It never rejects. */
export async function callTool(context: ToolContext, { name, args, caller }: ToolCall): Promise<ToolAnswer> {
  const { capabilities = new Capabilities() } = context;
  const warnings = new Set<string>();
  const workspace: Workspace = {
    ...context.workspace,
    attemptId: caller.attempt,
    actor: () => caller.actor ?? context.workspace.actor(),
    warn: (message) => warnings.add(`Warning: ${message}`),
  };
  const { text, isError } = await answerWith(async () => {
    const offered = toolsFor(caller.role);
    const tool = offered.find((each) => each === name);
    if (!tool) throw new CoppiceError("usage", `You have no tool ${name}. Yours are ${offered.join(", ")}.`);
    if (isBackgroundTool(tool)) return runBackgroundTool(capabilities, caller, tool, args);
    return runTaskTool(workspace, caller, tool, args);
  });
  // News that cannot be read now keeps until the next call.
  const ended = await capabilities
    .find("session.news")?.(caller)
    .catch(() => undefined);
  const parts = [text, ...[...warnings].slice(0, MOST_WARNINGS), describeEnds(ended ?? [])];
  return { text: parts.filter(Boolean).join("\n\n"), isError };
}

function runTaskTool<Name extends TaskToolName>(
  workspace: Workspace,
  caller: Caller,
  name: Name,
  args: unknown,
): string | Promise<string> {
  return HANDLERS[name](workspace, caller, readInput(name, args));
}
