import { type Attempt, NATIVE } from "../../model/attempt.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import type { NewTask } from "../../model/requests.ts";
import type { Status } from "../../model/task.ts";
import { attemptUnderWay } from "../../platform/store/attempts.ts";
import { parentOf } from "../../platform/store/queries.ts";
import { findTask, storedLinks } from "../../tracking/tasks/freshness.ts";
import { stateOf } from "../../tracking/tasks/status-change.ts";
import { parseSource } from "../../tracking/trackers/source.ts";
import { isOwnTask } from "../../work/attempts/agent-reports.ts";
import { type Context, refusalFor } from "./operation.ts";

/** Changes to the task that a worker was given which leave what was asked of it as it was. */
const HARMLESS = ["priority", "more blockers", "more anchors"];

/** In any other status, someone has begun a task or has work on it. */
const NOT_TAKEN_UP: readonly Status[] = ["open", "blocked", "cancelled"];

/** The attempt of a worker or reviewer. */
export function attemptOf({ workspace, caller }: Context): Attempt | undefined {
  return caller.attempt === undefined ? undefined : attemptUnderWay(workspace.db, caller.attempt);
}

/** The id that an agent means. Its own task may be in another tracker, and unknown to the store. */
export function taskMeantBy(context: Context, reference: string): string {
  const attempt = attemptOf(context);
  return attempt && isOwnTask(attempt, reference.trim()) ? reference.trim() : findTask(context.workspace, reference);
}

export function isUnder({ workspace }: Context, id: string, ancestor: string | undefined): boolean {
  return ancestorsOf(storedLinks(workspace), id).some((above) => above === ancestor);
}

/** Whether the caller may change this task at will: a planner within its draft, a worker what it added and nobody has taken up. */
export function isFreeWith(context: Context, id: string): boolean {
  const { role, task } = context.caller;
  if (role === "plan") return isUnder(context, id, task);
  const attempt = attemptOf(context);
  if (!attempt) return true;
  if (role !== "work" || !attempt.said?.added?.includes(id) || isOwnTask(attempt, id)) return false;
  return NOT_TAKEN_UP.includes(stateOf(context.workspace.db, id).status);
}

/** Only a person overrules a holder, a link or the need to land. */
export function requireMayForce({ caller }: Context, force: boolean | undefined): void {
  if (force && caller.role !== "person") throw refusalFor(caller, "use --force");
}

/** Refuses an agent a change to these aspects of a task, unless that is its business. */
export function requireMayChange(context: Context, reference: string, aspects: string[]): void {
  const { caller } = context;
  if (caller.task === undefined) return;
  const id = findTask(context.workspace, reference);
  if (isFreeWith(context, id)) return;
  if (caller.role === "plan") {
    // A plan takes effect only when a person promotes it.
    if (id === caller.task && !aspects.includes("kind") && !aspects.includes("parent")) return;
    throw refusalFor(
      caller,
      `change ${id} like that`,
      `Your plan is under ${caller.task}; a task there may depend on any other.`,
    );
  }
  const attempt = attemptOf(context);
  if (caller.role !== "work" || !attempt || !isOwnTask(attempt, id))
    throw refusalFor(caller, `change ${id}`, "Add a note to it instead.");
  if (!aspects.every((aspect) => HARMLESS.includes(aspect)))
    throw refusalFor(caller, "reword the task that it was given", "Add a note instead.");
}

/** A worker or reviewer adds under or beside its task, and a planner within its draft. */
export function requireMayAddUnder(context: Context, parent: string | null): void {
  const { workspace, caller } = context;
  if (caller.task === undefined) return;
  const id = parent === null ? null : findTask(workspace, parent);
  const attempt = attemptOf(context);
  const isAllowed =
    id === null
      ? attempt !== undefined
      : id === caller.task ||
        isUnder(context, id, caller.task) ||
        attempt?.said?.added?.includes(id) ||
        (attempt !== undefined && id === parentOf(workspace.db, caller.task));
  if (!isAllowed)
    throw refusalFor(
      caller,
      id === null ? "put a task outside its plan" : `add to ${id}`,
      `Add under ${caller.task}${attempt ? ", beside it, or with no parent" : ""}.`,
    );
}

/** Another tracker is reached with the user's own login, which agents are not given. */
export function requireOwnStore({ caller }: Context, from: string | undefined): void {
  if (from !== undefined && from !== NATIVE && caller.role !== "person" && parseSource(from).adapter.isHosted)
    throw refusalFor(caller, `reach ${from}`);
}

export function requirePersonToAllow({ caller }: Context, { changesTests }: Pick<NewTask, "changesTests">): void {
  if (changesTests && caller.role !== "person")
    throw refusalFor(caller, "allow a task to change tests", "Say in its description that it must.");
}
