import { NATIVE } from "../../model/attempt.ts";
import { isWaiting } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import { type Question, writeQuestion } from "../../model/question.ts";
import { type Shareable, saidOnPurpose } from "../../model/shareable.ts";
import { isFinished, type Task } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttemptAt, updateAttempt } from "../../platform/store/attempts.ts";
import { checkedMessage } from "../../tracking/tasks/lifecycle.ts";
import { answerTask, blockOnQuestion, openQuestion, requireAnswerable } from "../../tracking/tasks/questions.ts";
import { askOwedQuestions } from "../attempts/owed.ts";
import { noticeNotes } from "../attempts/thread.ts";
import { openSubject } from "./subject.ts";

export interface Told {
  task: Task;
  /** `now`: an agent has the task, and its work cannot land until it has heard. `later`: the next attempt will. */
  reaches: "now" | "later";
}

/** For anyone but an agent in a run, whose question waits for its turn to end. */
export async function askOn(workspace: Workspace, reference: string, question: Question): Promise<Task> {
  const { id, source, tracker, read } = await openSubject(workspace, reference);
  if (source === NATIVE) blockOnQuestion(workspace, id, writeQuestion(question), workspace.actor());
  else await tracker.ask(id, writeQuestion(question));
  return read();
}

/** Opens the task again, with the answer in its thread. */
export async function answerOn(workspace: Workspace, reference: string, given: string): Promise<Task> {
  const { id, source, tracker, read, attempts } = await openSubject(workspace, reference);
  await askOwedQuestions(workspace);
  const last = attempts().at(-1);
  const text = required(given, "An answer");
  if (source === NATIVE) return answerTask(workspace, id, chosen(text, openQuestion(workspace, id)));
  requireAnswerable(await tracker.getTask(id));
  await tracker.addNote(id, chosen(text, last?.said?.question));
  await tracker.setTaskStatus(id, "open");
  if (last) updateAttempt(workspace.db, last.id, { isReopened: true });
  return read();
}

export async function tell(workspace: Workspace, reference: string, text: string): Promise<Told> {
  const { id, tracker, read } = await openSubject(workspace, reference);
  await tracker.addNote(id, required(text, "A message"));
  const [task, attempt] = [await read(), openAttemptAt(workspace.db, id)];
  if (attempt) noticeNotes(workspace.db, attempt.id, [await tracker.getTask(id)]);
  if (isFinished(task.status))
    workspace.warn(`${id} is ${task.status}, so no agent will hear this unless it is opened again.`);
  if (attempt && isWaiting(attempt.state))
    workspace.warn(
      `The work on ${id} is finished and waits. To have it changed, use ${suggestion("reject", id, "-m", "TEXT")}.`,
    );
  return { task, reaches: attempt && !isWaiting(attempt.state) ? "now" : "later" };
}

/** An option may be given by its number. */
function chosen(text: Shareable, question: Question | undefined): Shareable {
  const options = question?.options ?? [];
  const isNumber = /^\d+$/.test(text) && !options.some((option) => /^\d/.test(option));
  if (!isNumber || options.length === 0) return text;
  const option = options[Number(text) - 1];
  if (option === undefined)
    throw new CoppiceError(
      "usage",
      `There is no option ${text}. Choose from 1 to ${options.length}, or answer in words.`,
    );
  return saidOnPurpose(option);
}

function required(text: string, what: string): Shareable {
  const checked = checkedMessage(text);
  if (checked === undefined) throw new CoppiceError("usage", `${what} needs some text.`);
  return saidOnPurpose(checked);
}
