import { type Attempt, NATIVE, RUN_ACTOR } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { DEFAULT_PRIORITY, isoTime, type Status, type Task } from "../../model/task.ts";
import type { Verb } from "../../model/transitions.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { updateAttempt } from "../../platform/store/attempts.ts";
import { callingAttempt } from "./calling-attempt.ts";
import { heldError } from "./claim.ts";
import { findTask, storedLinks } from "./freshness.ts";
import { taskOf } from "./read.ts";
import { applyVerb, stateOf } from "./status-change.ts";

interface Report {
  message?: string | undefined;
  force?: boolean;
}

/**
 * What a verb means when an agent in a run uses it. Its word finishes nothing: a worker submits, and a reviewer
 * gives a verdict. Undefined when no agent is calling, or when the verb has its usual meaning.
 */
export function reportFromAttempt(
  workspace: Workspace,
  reference: string,
  verb: Verb,
  report: Report,
): Task | undefined {
  if (workspace.attemptId === undefined) return undefined;
  return workspace.db.transaction(() => {
    const attempt = callingAttempt(workspace);
    if (!attempt) return undefined;
    if (report.force) throw new CoppiceError("refused", "An agent in a run cannot use --force.");
    const id = ownTasks(attempt).find((task) => task === reference.trim()) ?? findTask(workspace, reference);

    if (attempt.role === "review") giveVerdict(workspace, attempt, id, verb, report.message);
    else if (verb === "done" || verb === "accept" || verb === "submit") submit(workspace, attempt, id, report.message);
    else if (!concerns(workspace, attempt, id)) return undefined;
    else if ((verb === "block" || verb === "fail") && ownTasks(attempt).includes(id))
      giveUp(workspace, attempt, verb, report.message);
    else
      throw new CoppiceError(
        "refused",
        `An agent cannot ${verb} the work it was given. Use "done" or "block", with a message.`,
      );

    return attempt.source === NATIVE || !ownTasks(attempt).includes(id)
      ? taskOf(workspace, id)
      : trackedTask(attempt, "review");
  });
}

function submit(workspace: Workspace, attempt: Attempt, id: string, message: string | undefined): void {
  const { db, actor } = workspace;
  const own = ownTasks(attempt).includes(id);
  // A subtask that the agent did on the way finishes when its work lands.
  const joins = !own && ancestorsOf(storedLinks(workspace), id).includes(attempt.task);
  if (own || joins) {
    const tasks = joins ? [...attempt.tasks, id] : attempt.tasks;
    updateAttempt(db, attempt.id, { tasks, said: { resolutions: { [id]: message ?? "" } } });
  }
  if (own && (attempt.source !== NATIVE || stateOf(db, id).status !== "in_progress")) return;

  const holder = own || joins ? RUN_ACTOR : actor();
  if (stateOf(db, id).status === "open") applyVerb(workspace, id, "claim", { actor: holder });
  const state = stateOf(db, id);
  if (state.status === "in_progress" && state.assignee !== holder) throw heldError(id, state, "Leave it to them.");
  applyVerb(workspace, id, "submit", { actor: actor(), message });
}

function giveUp({ db }: Workspace, attempt: Attempt, verb: "block" | "fail", message: string | undefined): void {
  if (!message) throw new CoppiceError("usage", `Say why, so that a person can take it from here: ${verb} ID -m TEXT.`);
  updateAttempt(db, attempt.id, { said: { gaveUp: { status: verb === "block" ? "blocked" : "failed", message } } });
}

function giveVerdict({ db }: Workspace, attempt: Attempt, id: string, verb: Verb, message = ""): void {
  if (!ownTasks(attempt).includes(id) || (verb !== "accept" && verb !== "reject")) {
    throw new CoppiceError("refused", `A reviewer can only accept or reject ${attempt.task}.`);
  }
  if (verb === "reject" && !message)
    throw new CoppiceError("usage", "A rejection needs feedback that says what to change.");
  updateAttempt(db, attempt.id, { verdict: { accepted: verb === "accept", message } });
}

function ownTasks({ task, tasks }: Attempt): string[] {
  return [task, ...tasks];
}

/** Whether this is the attempt's own task, or one above it. */
function concerns(workspace: Workspace, attempt: Attempt, id: string): boolean {
  return ownTasks(attempt).includes(id) || ancestorsOf(storedLinks(workspace), attempt.task).includes(id);
}

/** A task in another tracker, which only the run can reach. */
export function trackedTask({ task: id, title, startedAt }: Attempt, status: Status): Task {
  const times = { createdAt: isoTime(startedAt), updatedAt: isoTime(Date.now()) };
  const unknown = { labels: [], parent: null, dependsOn: [], file: null, source: null, priority: DEFAULT_PRIORITY };
  return { id, title, kind: "task", status, assignee: RUN_ACTOR, ...unknown, ...times };
}
