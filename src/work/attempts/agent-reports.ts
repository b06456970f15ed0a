import { type Attempt, NATIVE, RUN_ACTOR } from "../../model/attempt.ts";
import { holderOf } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import { checkedQuestion, type Question, writeQuestion } from "../../model/question.ts";
import { saidOnPurpose } from "../../model/shareable.ts";
import { DEFAULT_PRIORITY, isoTime, type Status, type Task } from "../../model/task.ts";
import { shellWords } from "../../model/text.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { updateAttempt } from "../../platform/store/attempts.ts";
import { readRun, updateRun } from "../../platform/store/runs.ts";
import { heldError } from "../../tracking/tasks/claim.ts";
import { taskOf } from "../../tracking/tasks/read.ts";
import { applyVerb, stateOf } from "../../tracking/tasks/status-change.ts";

/** Whether the run gave this task to the attempt's agent, or the agent has since submitted it with those. */
export function isOwnTask({ task, tasks }: Attempt, id: string): boolean {
  return id === task || tasks.includes(id);
}

/** An agent's word finishes nothing: the task is done when its work lands. So is a subtask that it did on the way. */
export function submitWork(workspace: Workspace, attempt: Attempt, id: string, message = ""): Task {
  const { db, actor } = workspace;
  const isOwn = isOwnTask(attempt, id);
  if (!isOwn || attempt.source === NATIVE) {
    if (!isOwn && stateOf(db, id).status === "open") applyVerb(workspace, id, "claim", { actor: RUN_ACTOR });
    const state = stateOf(db, id);
    if (state.status === "in_progress" && state.assignee !== RUN_ACTOR) throw heldError(id, state, "Leave it to them.");
    if (!isOwn || state.status === "in_progress")
      applyVerb(workspace, id, "submit", { actor: actor(), message: message || undefined });
  }
  updateAttempt(db, attempt.id, {
    tasks: isOwn ? attempt.tasks : [...attempt.tasks, id],
    said: { resolutions: { [id]: message } },
  });
  return taskFor(workspace, attempt, id);
}

export function giveUp(
  workspace: Workspace,
  attempt: Attempt,
  id: string,
  verb: "block" | "fail",
  message?: string,
): Task {
  if (!message) throw new CoppiceError("usage", `Say why, so that a person can take it from here: ${verb} ID -m TEXT.`);
  updateAttempt(workspace.db, attempt.id, {
    said: { gaveUp: { status: verb === "block" ? "blocked" : "failed", message: saidOnPurpose(message) } },
  });
  return taskFor(workspace, attempt, id);
}

/** The task is blocked on it when the turn ends. A second question in one turn joins the first. */
export function askPerson(workspace: Workspace, attempt: Attempt, id: string, asked: Question): Task {
  const earlier = attempt.said?.question;
  const question =
    earlier && earlier.text !== asked.text
      ? checkedQuestion(`${writeQuestion(earlier)}\n\n${asked.text}`, asked.options)
      : asked;
  updateAttempt(workspace.db, attempt.id, { said: { question } });
  return taskFor(workspace, attempt, id);
}

export function giveVerdict(
  workspace: Workspace,
  review: Attempt,
  id: string,
  verb: "accept" | "reject",
  message = "",
): Task {
  if (verb === "reject" && !message)
    throw new CoppiceError("usage", "A rejection needs feedback that says what to change.");
  updateAttempt(workspace.db, review.id, { verdict: { accepted: verb === "accept", message } });
  return taskFor(workspace, review, id);
}

/** Call before the task is written. Agents that add tasks for agents that add tasks must come to an end. */
export function countAddedTask({ db }: Workspace, attempt: Attempt): void {
  const run = readRun(db, holderOf(attempt) ?? "");
  if (!run || run.mayAdd <= 0)
    throw new CoppiceError(
      "limit_exceeded",
      "This run's agents have added as many tasks as maxAddedTasks allows. Put the rest in a note.",
    );
  updateRun(db, run.id, { mayAdd: run.mayAdd - 1 });
}

export function taskFor(workspace: Workspace, attempt: Attempt, id: string): Task {
  return attempt.source === NATIVE || !isOwnTask(attempt, id) ? taskOf(workspace, id) : trackedTask(attempt, "review");
}

/** A task in another tracker, which only the run can reach. */
export function trackedTask({ task: id, title, startedAt }: Attempt, status: Status): Task {
  const times = { createdAt: isoTime(startedAt), updatedAt: isoTime(Date.now()) };
  const unknown = { labels: [], parent: null, dependsOn: [], file: null, source: null, priority: DEFAULT_PRIORITY };
  return { id, title, kind: "task", status, assignee: RUN_ACTOR, ...unknown, ...times };
}

/** What to ask an agent that would end its turn without saying whether it has finished. It is asked only once. */
export function reminderFor({ db }: Workspace, { id, task, said }: Attempt): string | undefined {
  if (said?.resolutions || said?.gaveUp || said?.question || said?.wasReminded) return undefined;
  updateAttempt(db, id, { said: { wasReminded: true } });
  const name = shellWords(task);
  return [
    "You have not said whether the task is finished.",
    `If it is, call complete_task, or run \`coppice done ${name} -m "what you did"\`.`,
    `If you have a question, call ask_person, or run \`coppice ask ${name} "question"\`.`,
    `If you cannot finish, call update_task with the status blocked, run \`coppice block ${name} -m "why"\`, or reply UNFINISHED with the reason.`,
    "Otherwise go on until it is.",
  ].join(" ");
}
