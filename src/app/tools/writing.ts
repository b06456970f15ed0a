import { type Anchor, anchorName } from "../../model/anchor.ts";
import type { Caller } from "../../model/caller.ts";
import { CoppiceError, hasCode } from "../../model/errors.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { oneLine } from "../../model/text.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { noteConversation } from "../../platform/store/sessions.ts";
import { taskContext } from "../../tracking/anchors/tasks/context.ts";
import { taskLine } from "../../tracking/anchors/tasks/current-file.ts";
import { attachAnchors, makeAnchors } from "../../tracking/anchors/tasks/pin.ts";
import { addTask } from "../../tracking/tasks/add.ts";
import { callingAttempt } from "../../tracking/tasks/calling-attempt.ts";
import { claimNext, claimTask } from "../../tracking/tasks/claim.ts";
import { addDependency, addNote, editTask } from "../../tracking/tasks/edit.ts";
import { findTask, storedLinks } from "../../tracking/tasks/freshness.ts";
import { type LifecycleVerb, transition } from "../../tracking/tasks/lifecycle.ts";
import { stateOf } from "../../tracking/tasks/status-change.ts";
import { pageOfText } from "./answer.ts";
import type { Input } from "./definitions.ts";
import { focusOf, localPath } from "./focus.ts";
import { getTaskTool, outsideSource, taskMeant } from "./reading.ts";
import { taskText } from "./task-text.ts";

const MOST_NAMED = 5;

export async function addTaskTool(workspace: Workspace, caller: Caller, input: Input<"add_task">): Promise<string> {
  const { title, description, priority, labels, depends_on: dependsOn } = input;
  const parent = input.parent_id ?? (caller.role === "plan" ? caller.task : undefined);
  for (const linked of [parent ?? [], dependsOn ?? []].flat()) requireHere(workspace, caller, linked);
  if (parent !== undefined) requireInPlan(workspace, caller, parent);
  const anchors = await (input.at ? anchorsAt(workspace, caller, input.at) : defaultAnchors(workspace, caller));
  const { id } = addTask(workspace, { title, description, priority, labels, parent, dependsOn, anchors });
  const where = anchors.slice(0, MOST_NAMED).map(anchorName).join(", ");
  return oneLine(`Added ${id}${where && `, anchored to ${where}`}.`);
}

export async function claimTaskTool(workspace: Workspace, caller: Caller, input: Input<"claim_task">): Promise<string> {
  const { db } = workspace;
  // An agent in a run that asks for work is given what the run has claimed for it.
  const reference = input.task_id ?? caller.task;
  if (reference !== undefined && outsideSource(workspace, caller, reference)) {
    return getTaskTool(workspace, caller, { task_id: reference });
  }
  const { id } = db.transaction(() => {
    const task = reference === undefined ? claimNext(workspace) : claimTask(workspace, reference);
    noteConversation(db, caller.conversation, { task: task.id });
    return task;
  });
  return `Claimed ${id}.\n\n${pageOfText(taskText(await taskContext(workspace, id)), 1, "get_task")}`;
}

export async function updateTaskTool(
  workspace: Workspace,
  caller: Caller,
  input: Input<"update_task">,
): Promise<string> {
  const { task_id, status, note, ...content } = input;
  const { title, description, priority, depends_on: blockers = [], at = [] } = content;
  const reference = taskMeant(workspace, caller, task_id);
  const edits = (title ?? description ?? priority) !== undefined || blockers.length + at.length > 0;
  if (!edits && !status && !note) throw new CoppiceError("usage", "Give something to change, or a note.");
  if (edits || !status) requireHere(workspace, caller, reference);
  requireInPlan(workspace, caller, reference);
  const anchors = await anchorsAt(workspace, caller, at);

  return workspace.db.transaction(() => {
    const attempt = callingAttempt(workspace);
    const isOutside = outsideSource(workspace, caller, reference) !== undefined;
    const id = isOutside ? reference : findTask(workspace, reference);
    const isGiven = attempt !== undefined && [attempt.task, ...attempt.tasks].includes(id);
    if (isGiven && (title ?? description)) {
      throw new CoppiceError(
        "refused",
        "Rewording the task you were given would end your attempt. Add a note instead.",
      );
    }
    if (edits) editTask(workspace, id, { title, description, priority });
    if (blockers.length > 0) addDependency(workspace, id, ...blockers);
    if (anchors.length > 0) attachAnchors(workspace, id, anchors);
    // Models repeat the status that a task has beside what they mean to change.
    const moves = status !== undefined && (isOutside || stateOf(workspace.db, id).status !== status);
    if (moves) transition(workspace, id, verbFor(workspace, id, status), { message: note });
    else if (note) addNote(workspace, id, note);
    return moves && isGiven ? `${id} will be set aside for a person. Stop here.` : `Updated ${id}.`;
  });
}

export function completeTaskTool(workspace: Workspace, caller: Caller, input: Input<"complete_task">): string {
  const reference = taskMeant(workspace, caller, input.task_id);
  const { task, madeReady } = transition(workspace, reference, "done", { message: input.resolution });
  if (task.status !== "done") return `Submitted ${task.id}. It is done once the work has passed its checks and landed.`;
  const freed = madeReady.slice(0, MOST_NAMED).map((each) => taskLine(each));
  const more = madeReady.length > MOST_NAMED ? [`and ${madeReady.length - MOST_NAMED} more`] : [];
  return [`Completed ${task.id}.${freed.length > 0 ? " Now ready:" : ""}`, ...freed, ...more].join("\n");
}

export function reviewTaskTool(workspace: Workspace, caller: Caller, input: Input<"review_task">): string {
  const reference = taskMeant(workspace, caller, input.task_id);
  const { task } = transition(workspace, reference, input.verdict, { message: input.feedback });
  return `Your verdict on ${task.id} is recorded: ${input.verdict}. Stop here.`;
}

function verbFor({ db }: Workspace, id: string, status: "open" | "blocked" | "cancelled"): LifecycleVerb {
  if (status !== "open") return status === "blocked" ? "block" : "cancel";
  return stateOf(db, id).status === "in_progress" ? "release" : "reopen";
}

function anchorsAt(workspace: Workspace, caller: Caller, written: string[]): Promise<Anchor[]> {
  const local = written.map((anchor) => localPath(caller, anchor));
  return makeAnchors(workspace, local);
}

async function defaultAnchors(workspace: Workspace, caller: Caller): Promise<Anchor[]> {
  const focus = await focusOf(workspace, caller);
  if (!focus) return [];
  try {
    return focus.anchors ?? (await makeAnchors(workspace, [focus.file]));
  } catch (error) {
    // That the last file was an image is no reason to lose the task.
    if (hasCode(error, "invalid_input", "limit_exceeded")) return [];
    throw error;
  }
}

function requireHere(workspace: Workspace, caller: Caller, reference: string): void {
  const source = outsideSource(workspace, caller, reference);
  if (!source) return;
  throw new CoppiceError(
    "refused",
    `${reference} is kept in ${source}, so you can only complete or block it. Put the rest in its resolution, or in a task that is not linked to it.`,
  );
}

/** A plan takes effect only when the user promotes it, so its author may touch nothing outside it. */
function requireInPlan(workspace: Workspace, { role, task: draft = "" }: Caller, reference: string): void {
  if (role !== "plan") return;
  const id = findTask(workspace, reference);
  if (id === draft || ancestorsOf(storedLinks(workspace), id).includes(draft)) return;
  throw new CoppiceError(
    "refused",
    `${id} is not part of your plan. Work under ${draft}; depends_on may name any task.`,
  );
}
