import { RUN_ACTOR } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { type Question, readQuestion } from "../../model/question.ts";
import type { HistoryEntry, Task } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import type { Remark } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { eventsOf } from "../../platform/store/state.ts";
import { checkedMessage } from "./lifecycle.ts";
import { taskOf } from "./read.ts";
import { applyVerb, SYSTEM, stateOf } from "./status-change.ts";

/** The events of a task's history whose message belongs in its thread. */
const REMARKS = new Map<string, Remark["kind"]>([
  ["ask", "question"],
  ["answer", "answer"],
  ...["reject", "reopen", "release", "block", "undo"].map((event) => [event, "feedback"] as const),
]);

/** A task that is blocked already is then blocked on this. */
export function blockOnQuestion(workspace: Workspace, id: string, question: string, actor: string): void {
  const { db } = workspace;
  db.transaction(() => {
    const { status, resolution } = stateOf(db, id);
    if (status === "blocked" && resolution === question) return;
    if (status === "blocked") applyVerb(workspace, id, "reopen", { actor });
    applyVerb(workspace, id, "block", { actor, event: "ask", message: question });
  });
}

export function answerTask(workspace: Workspace, id: string, text: string): Task {
  const { db, actor } = workspace;
  return db.transaction(() => {
    requireAnswerable({ id, status: stateOf(db, id).status });
    applyVerb(workspace, id, "reopen", { actor: actor(), event: "answer", message: checkedMessage(text) });
    return taskOf(workspace, id);
  });
}

/** An agent that blocked or failed its task often meant it as a question, so those can be answered too. */
export function requireAnswerable({ id, status }: Pick<Task, "id" | "status">): void {
  if (status === "blocked" || status === "failed") return;
  const advice = `To say something to its agent, use ${suggestion("tell", id, "TEXT")}.`;
  throw new CoppiceError("invalid_transition", `${id} is ${status}, and waits for no answer. ${advice}`);
}

/** The question that the task is blocked on, if it is. */
export function openQuestion({ db }: Pick<Workspace, "db">, id: string): Question | undefined {
  const { status, resolution } = stateOf(db, id);
  const blocking = status === "blocked" ? eventsOf(db, id).findLast(({ to }) => to === "blocked") : undefined;
  return blocking?.event === "ask" ? readQuestion(resolution ?? "") : undefined;
}

/** What people and agents said as they moved a task. Coppice's own words are left out. */
export function remarksIn(history: HistoryEntry[]): Remark[] {
  return history.flatMap(({ event, actor: author, message: text, at }) => {
    const kind = REMARKS.get(event);
    const isOurs = kind === "feedback" && [RUN_ACTOR, SYSTEM].includes(author);
    return kind && text && !isOurs ? { kind, text, author, at } : [];
  });
}
