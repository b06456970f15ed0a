import { type Attempt, NATIVE } from "../../model/attempt.ts";
import { explanationOf, holderOf, isWaiting, reportOf } from "../../model/attempt-state.ts";
import { gistOf } from "../../model/key-lines.ts";
import { type Question, readQuestion } from "../../model/question.ts";
import { NEEDS, type Need } from "../../model/report.ts";
import type { Task } from "../../model/task.ts";
import { shellWords } from "../../model/text.ts";
import type { TaskBrief } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt, lastAttemptsElsewhere } from "../../platform/store/attempts.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { isAwaitingMerge } from "../../tracking/tasks/lifecycle.ts";
import { openQuestion } from "../../tracking/tasks/questions.ts";
import { evidenceFor } from "../../tracking/tasks/read.ts";
import { stateOf } from "../../tracking/tasks/status-change.ts";

type Subject = Pick<Need, "id" | "title">;

/** All that waits for a person, most pressing first. Of other trackers it knows what runs here have told them. */
export function needsOf(workspace: Workspace): Need[] {
  const { db } = workspace;
  const own = selectTasks(db, { statuses: ["review", "blocked", "failed"] }).sort((a, b) =>
    b.updatedAt.localeCompare(a.updatedAt),
  );
  const elsewhere = lastAttemptsElsewhere(db).filter(({ isReopened }) => !isReopened);
  const needs = [
    ...own.flatMap((task) => needOfTask(workspace, task) ?? []),
    ...elsewhere.flatMap((attempt) => needAfter(attempt) ?? []),
  ];
  return inOrder(needs);
}

export function inOrder(needs: Need[]): Need[] {
  return needs.toSorted((a, b) => NEEDS.indexOf(a.reason) - NEEDS.indexOf(b.reason));
}

/** What a task needs by its tracker's word, where no attempt here can say. */
export function needIn({ id, title, status, resolution, remarks = [] }: TaskBrief): Need | undefined {
  if (!resolution || (status !== "blocked" && status !== "failed")) return undefined;
  const isQuestion = remarks.findLast(({ kind }) => kind === "question")?.text.trim() === resolution.trim();
  return isQuestion
    ? asking({ id, title }, readQuestion(resolution))
    : setAside({ id, title }, status, resolution, undefined);
}

/** What an attempt that has left its run needs of a person, if anything. */
export function needAfter(
  attempt: Attempt,
  { id, title }: Subject = { id: attempt.task, title: attempt.title },
): Need | undefined {
  const { state } = attempt;
  const subject = { id, title, attempt: attempt.id };
  if (isWaiting(state)) {
    const reason = state.name === "awaiting" ? "review" : "held";
    return { ...subject, reason, detail: gistOf(state.reason).join("\n"), next: command("accept", id) };
  }
  const { status, message = "", isQuestion } = reportOf(attempt) ?? {};
  if (isQuestion) return asking(subject, readQuestion(message));
  if (status !== "blocked" && status !== "failed") return undefined;
  return setAside(subject, status, explanationOf(attempt) ?? message, attempt);
}

function needOfTask(workspace: Workspace, { id, title, status }: Task): Need | undefined {
  const { db } = workspace;
  const last = attemptsAt(db, id).findLast(({ role, source }) => role === "work" && source === NATIVE);
  if (last && !last.endedAt && status === "review") return holderOf(last) ? undefined : needAfter(last, { id, title });
  if (isAwaitingMerge(workspace, id)) return undefined;
  const resolution = stateOf(db, id).resolution ?? "";
  const isOfLast = last !== undefined && reportOf(last)?.message === resolution;
  const subject = { id, title, ...(isOfLast && { attempt: last.id }) };
  const question = openQuestion(workspace, id);
  if (question) return asking(subject, question);
  if (status === "blocked" || status === "failed")
    return setAside(subject, status, evidenceFor(workspace, { id, resolution }) ?? resolution, last);
  return { ...subject, reason: "review", detail: resolution, next: command("accept", id) };
}

function asking(subject: Subject, { text, options }: Question): Need {
  return { ...subject, reason: "question", detail: text, options, next: `${command("answer", subject.id)} TEXT` };
}

/** Work that failed is a place to start from. With none, the agent most likely needs telling something. */
function setAside(subject: Subject, reason: "blocked" | "failed", why: string, last: Attempt | undefined): Need {
  const hasWork = last?.work?.branch !== undefined && (reason === "failed" || last.by !== undefined);
  const next = hasWork
    ? command("take", subject.id)
    : last
      ? `${command("answer", subject.id)} TEXT`
      : command("reopen", subject.id);
  return { ...subject, reason, detail: gistOf(why).join("\n"), next };
}

function command(verb: string, id: string): string {
  return shellWords("coppice", verb, id);
}
