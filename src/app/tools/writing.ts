import { type Anchor, anchorName } from "../../model/anchor.ts";
import { CoppiceError, hasCode } from "../../model/errors.ts";
import type { Moved } from "../../model/requests.ts";
import { oneLine } from "../../model/text.ts";
import type { LifecycleVerb } from "../../model/transitions.ts";
import { noteConversation } from "../../platform/store/sessions.ts";
import { taskContext } from "../../tracking/anchors/tasks/context.ts";
import { taskLine } from "../../tracking/anchors/tasks/current-file.ts";
import { attachAnchors } from "../../tracking/anchors/tasks/pin.ts";
import { stateOf } from "../../tracking/tasks/status-change.ts";
import { isOwnTask } from "../../work/attempts/agent-reports.ts";
import { makeAnchorsFrom } from "../operations/anchors.ts";
import { claim, move } from "../operations/lifecycle.ts";
import { type Context, perform } from "../operations/operation.ts";
import { ask } from "../operations/people.ts";
import { attemptOf, requireMayChange, taskMeantBy } from "../operations/permissions.ts";
import { add, addBlockers, edit, note } from "../operations/writing.ts";
import { pageOfText } from "./answer.ts";
import type { ToolInput } from "./definitions.ts";
import { focusOf } from "./focus.ts";
import { getTaskTool, outsideSource, taskMeant } from "./reading.ts";
import { taskText } from "./task-text.ts";

const MOST_NAMED = 5;

export async function addTaskTool(context: Context, input: ToolInput<"add_task">): Promise<string> {
  const { title, description, priority, labels, verify, parent_id: parent, depends_on: dependsOn, at } = input;
  for (const linked of [parent ?? [], dependsOn ?? []].flat()) requireHere(context, linked);
  const anchors = await (at ? perform(context, makeAnchorsFrom, { at }) : defaultAnchors(context));
  const { id } = perform(context, add, { title, description, priority, labels, verify, parent, dependsOn, anchors });
  const where = anchors.slice(0, MOST_NAMED).map(anchorName).join(", ");
  return oneLine(`Added ${id}${where && `, anchored to ${where}`}.`);
}

export async function claimTaskTool(context: Context, input: ToolInput<"claim_task">): Promise<string> {
  const { workspace, caller } = context;
  const { id } = workspace.db.transaction(() => {
    const task = perform(context, claim, { id: input.task_id });
    noteConversation(workspace.db, caller.conversation, { task: task.id });
    return task;
  });
  if (outsideSource(workspace, caller, id)) return getTaskTool(context, { task_id: id });
  return `Claimed ${id}.\n\n${pageOfText(taskText(await taskContext(workspace, id)), 1, "get_task")}`;
}

export async function updateTaskTool(context: Context, input: ToolInput<"update_task">): Promise<string> {
  const { workspace, caller } = context;
  const { task_id, status, note: text, title, description, priority, depends_on: blockers = [], at = [] } = input;
  const reference = taskMeant(workspace, caller, task_id);
  const rewrites = (title ?? description ?? priority) !== undefined;
  const edits = rewrites || blockers.length + at.length > 0;
  if (!edits && !status && !text) throw new CoppiceError("usage", "Give something to change, or a note.");
  if (edits || !status) requireHere(context, reference);
  const anchors = await perform(context, makeAnchorsFrom, { at });

  return workspace.db.transaction(() => {
    const id = taskMeantBy(context, reference);
    if (rewrites) perform(context, edit, { ids: [id], change: { title, description, priority } });
    if (blockers.length > 0) perform(context, addBlockers, { id, blockers });
    if (anchors.length > 0) {
      requireMayChange(context, id, ["more anchors"]);
      attachAnchors(workspace, id, anchors);
    }
    // Models repeat the status that a task has beside what they mean to change.
    const now = outsideSource(workspace, caller, id) ? undefined : stateOf(workspace.db, id).status;
    if (status === undefined || status === now) {
      if (text) perform(context, note, { id, text });
      return `Updated ${id}.`;
    }
    const verb = (
      { blocked: "block", cancelled: "cancel", open: now === "in_progress" ? "release" : "reopen" } as const
    )[status];

    perform(context, move, { ids: [id], verb, message: text });
    const attempt = attemptOf(context);
    return attempt && isOwnTask(attempt, id) ? `${id} will be set aside for a person. Stop here.` : `Updated ${id}.`;
  });
}

export async function completeTaskTool(context: Context, input: ToolInput<"complete_task">): Promise<string> {
  const { task, madeReady } = await moveOne(context, input.task_id, "done", input.resolution);
  if (task.status !== "done") return `Submitted ${task.id}. It is done once the work has passed its checks and landed.`;
  const freed = madeReady.slice(0, MOST_NAMED).map((each) => taskLine(each));
  const more = madeReady.length > MOST_NAMED ? [`and ${madeReady.length - MOST_NAMED} more`] : [];
  return [`Completed ${task.id}.${freed.length > 0 ? " Now ready:" : ""}`, ...freed, ...more].join("\n");
}

export async function askPersonTool(context: Context, { task_id, ...asked }: ToolInput<"ask_person">): Promise<string> {
  const { id } = await perform(context, ask, { id: taskMeant(context.workspace, context.caller, task_id), ...asked });
  return `${id} will wait for a person's answer. Stop here.`;
}

export async function reviewTaskTool(context: Context, input: ToolInput<"review_task">): Promise<string> {
  const { task } = await moveOne(context, input.task_id, input.verdict, input.feedback);
  return `Your verdict on ${task.id} is recorded: ${input.verdict}. Stop here.`;
}

async function moveOne(
  context: Context,
  given: string | undefined,
  verb: LifecycleVerb,
  message?: string,
): Promise<Moved> {
  const ids = [taskMeant(context.workspace, context.caller, given)];
  return (await perform(context, move, { ids, verb, message }))[0] as Moved;
}

async function defaultAnchors(context: Context): Promise<Anchor[]> {
  const focus = await focusOf(context.workspace, context.caller);
  if (!focus) return [];
  try {
    return focus.anchors ?? (await perform(context, makeAnchorsFrom, { at: [focus.file] }));
  } catch (error) {
    // That the last file was an image is no reason to lose the task.
    if (hasCode(error, "invalid_input", "limit_exceeded")) return [];
    throw error;
  }
}

function requireHere({ workspace, caller }: Context, reference: string): void {
  const source = outsideSource(workspace, caller, reference);
  if (!source) return;
  throw new CoppiceError(
    "refused",
    `${reference} is kept in ${source}, so you can only complete or block it. Put the rest in its resolution, or in a task that is not linked to it.`,
  );
}
