import type { Capabilities } from "../../model/capabilities/sessions.ts";
import { CoppiceError } from "../../model/errors.ts";
import { describeEnds } from "../../model/session.ts";
import type { Context } from "../operations/operation.ts";
import { answerWith, type ToolAnswer } from "./answer.ts";
import { readInput } from "./arguments.ts";
import { runBackgroundTool } from "./background.ts";
import { type BackgroundToolName, isBackgroundTool, type ToolInput, type ToolName, toolsFor } from "./definitions.ts";
import { getTaskTool, listTasksTool } from "./reading.ts";
import {
  addTaskTool,
  askPersonTool,
  claimTaskTool,
  completeTaskTool,
  reviewTaskTool,
  updateTaskTool,
} from "./writing.ts";

type TaskToolName = Exclude<ToolName, BackgroundToolName>;
type Handler<Name extends ToolName> = (context: Context, input: ToolInput<Name>) => string | Promise<string>;

const HANDLERS: { [Name in TaskToolName]: Handler<Name> } = {
  add_task: addTaskTool,
  list_tasks: listTasksTool,
  get_task: getTaskTool,
  claim_task: claimTaskTool,
  update_task: updateTaskTool,
  complete_task: completeTaskTool,
  ask_person: askPersonTool,
  review_task: reviewTaskTool,
};

const MOST_WARNINGS = 3;

/** It never rejects. A background tool whose capability is missing answers so. */
export async function callTool(
  given: Context,
  capabilities: Capabilities,
  name: string,
  args: unknown,
): Promise<ToolAnswer> {
  const { caller } = given;
  const warnings = new Set<string>();
  const context = {
    ...given,
    workspace: { ...given.workspace, warn: (message: string) => warnings.add(`Warning: ${message}`) },
  };
  const { text, isError } = await answerWith(async () => {
    const offered = toolsFor(caller);
    const tool = offered.find((each) => each === name);
    if (!tool) throw new CoppiceError("usage", `You have no tool ${name}. Yours are ${offered.join(", ")}.`);
    if (isBackgroundTool(tool)) return runBackgroundTool(capabilities, caller, tool, args);
    return runTaskTool(context, tool, args);
  });
  // News that cannot be read now keeps until the next call.
  const ended = await capabilities
    .find("session.news")?.(caller)
    .catch(() => undefined);
  const parts = [text, ...[...warnings].slice(0, MOST_WARNINGS), describeEnds(ended ?? [])];
  return { text: parts.filter(Boolean).join("\n\n"), isError };
}

function runTaskTool<Name extends TaskToolName>(context: Context, name: Name, args: unknown): string | Promise<string> {
  return HANDLERS[name](context, readInput(name, args));
}
