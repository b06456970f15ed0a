import { RUN_ACTOR } from "../../model/attempt.ts";
import { holderOf, landedAs } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import { descendantsOf } from "../../model/graph/links.ts";
import { isReady } from "../../model/graph/readiness.ts";
import { checkSize, LIMITS } from "../../model/limits.ts";
import type { Transitioned, TransitionOptions } from "../../model/requests.ts";
import { isFinished } from "../../model/task.ts";
import { plural, suggestion } from "../../model/text.ts";
import { type LifecycleVerb, nextStatus, type Verb } from "../../model/transitions.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttemptAt } from "../../platform/store/attempts.ts";
import { parentOf, tasksById, unfinishedChildrenOf } from "../../platform/store/queries.ts";
import { eventsOf, readData, type TaskEvent } from "../../platform/store/state.ts";
import { heldError } from "./claim.ts";
import { findTask, storedLinks } from "./freshness.ts";
import { followCheckout } from "./landed/follow.ts";
import { taskOf } from "./read.ts";
import { neighbourhood, waitingFor } from "./snapshots.ts";
import { applyVerb, closeProjectsFrom, leaseRanOut, reopenProjectsFrom, stateOf } from "./status-change.ts";

/** Verbs that report on work, as against those that call it off. */
const RESULTS: readonly Verb[] = ["submit", "done", "fail"];

export function transition(
  workspace: Workspace,
  reference: string,
  verb: LifecycleVerb,
  options: TransitionOptions = {},
): Transitioned {
  const { db } = workspace;
  const change = { actor: workspace.actor(), message: checkedMessage(options.message) };
  const id = findTask(workspace, reference);
  followCheckout(workspace);

  return db.transaction(() => {
    const below = verb === "cancel" ? descendantsOf(storedLinks(workspace), id) : [];
    const targets = [id, ...below.filter((task) => !isFinished(stateOf(db, task).status))];
    if (!options.force) for (const target of targets) checkHolder(workspace, target, verb);
    const status = nextStatus({ id, status: stateOf(db, id).status }, verb);
    if (!options.force && status === "done") {
      checkChildren(workspace, id);
      checkLanded(workspace, id);
    }

    for (const target of targets) applyVerb(workspace, target, verb, change);
    if (verb === "reopen") reopenProjectsFrom(workspace, parentOf(db, id));
    const closed = isFinished(status) ? closeProjectsFrom(workspace, parentOf(db, id)) : [];
    const madeReady = isFinished(status) ? freedBy(workspace, [...targets, ...closed]) : [];
    return { task: taskOf(workspace, id), madeReady: tasksById(db, madeReady), closed: tasksById(db, closed) };
  });
}

export function checkedMessage(message: string | undefined): string | undefined {
  checkSize("The message", Buffer.byteLength(message ?? ""), LIMITS.taskFileBytes);
  return message?.trim() || undefined;
}

function checkHolder({ db, actor }: Workspace, id: string, verb: Verb): void {
  const state = stateOf(db, id);
  if (state.status === "in_progress" && state.assignee !== null && state.assignee !== actor()) {
    // A run or an import holds a task without a lease, and anyone may call that work off.
    if (RESULTS.includes(verb) || state.leaseUntil !== null)
      throw heldError(id, state, `${suggestion(verb, id, "--force")} overrules them.`);
  }
  if ((state.status === "open" || state.status === "review") && RESULTS.includes(verb)) {
    const isOwn = (event: TaskEvent) => event.to !== null && event.actor === actor();
    const isOwnExpiry = (event: TaskEvent) => event.event === "expire" && event.message === leaseRanOut(actor());
    const last = eventsOf(db, id).findLast((event) => isOwn(event) || isOwnExpiry(event));
    if (last && isOwnExpiry(last)) {
      throw new CoppiceError("stale", `Your lease on ${id} ran out. Run ${suggestion("claim", id)} first.`);
    }
  }
}

function checkChildren({ db }: Workspace, id: string): void {
  const children = unfinishedChildrenOf(db, id);
  if (children.length === 0) return;
  const count = plural(children.length, "unfinished child", "unfinished children");
  throw new CoppiceError(
    "unfinished_children",
    `${id} has ${count}, such as ${children[0]}. Finish or cancel them, or run ${suggestion("done", id, "--force")}.`,
  );
}

/** Whether its work has been checked, and is in a pull request or is about to be. */
export function isAwaitingMerge({ db }: Workspace, id: string): boolean {
  return stateOf(db, id).status === "review" && Boolean(readData(db, id).base) && !openAttemptAt(db, id);
}

/** Work that a run submitted is done only by landing. */
function checkLanded(workspace: Workspace, id: string): void {
  const { db } = workspace;
  const attempt = openAttemptAt(db, id);
  const { status, assignee } = stateOf(db, id);
  if (attempt ? landedAs(attempt) : status !== "review" || assignee !== RUN_ACTOR) return;
  const advice =
    !attempt && isAwaitingMerge(workspace, id)
      ? "It is done when its pull request is merged."
      : !attempt
        ? 'It is in the clone where the run was: accept it there, and then "coppice sync".'
        : holderOf(attempt)
          ? "A run is checking it."
          : `${suggestion("accept", id)} checks and lands it.`;
  throw new CoppiceError(
    "refused",
    `The work on ${id} has not landed. ${advice} "coppice done --force" closes it without.`,
  );
}

/** The ready tasks among those that were waiting for these. */
function freedBy(workspace: Workspace, finished: string[]): string[] {
  const waiting = waitingFor(workspace, finished);
  const graph = neighbourhood(workspace, waiting);
  return waiting.filter((id) => isReady(graph, id));
}
