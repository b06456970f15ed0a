import { type Attempt, NATIVE } from "../../model/attempt.ts";
import { landedAs, reportOf } from "../../model/attempt-state.ts";
import { destinationOf } from "../../model/delivery.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { Moved, TransitionOptions } from "../../model/requests.ts";
import { type LifecycleVerb, verbsFrom } from "../../model/transitions.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt, openAttemptAt, updateAttempt } from "../../platform/store/attempts.ts";
import { indexedContent } from "../../platform/store/file-index.ts";
import { findTask } from "../../tracking/tasks/freshness.ts";
import { transition } from "../../tracking/tasks/lifecycle.ts";
import { ownCheckOf } from "../../tracking/tasks/own-check.ts";
import { readyIds, taskOf } from "../../tracking/tasks/read.ts";
import { stateOf } from "../../tracking/tasks/status-change.ts";
import { isTrackerId } from "../../tracking/trackers/source.ts";
import { trackedTask } from "./agent-reports.ts";
import type { Decision } from "./decide.ts";

export interface MoveOptions extends TransitionOptions {
  /** Stops a check that `accept` has started. */
  signal?: AbortSignal | undefined;
  /** The commit that a verdict is on. */
  commit?: string | undefined;
}

/** Whether `moveTasks` has a check to run or another tracker to tell, and so gives a promise. */
export function mustWait(
  workspace: Workspace,
  references: string[],
  verb: LifecycleVerb,
  { force }: MoveOptions,
): boolean {
  if (verb === "reopen") return references.every(isTrackerId);
  if (!force && checksDue(workspace, references, verb).length > 0) return true;
  return !force && isVerdictOnWork(workspace, references, verb);
}

export function isVerdictOnWork(workspace: Workspace, references: string[], verb: LifecycleVerb): boolean {
  return (
    (verb === "accept" || verb === "reject") && references.some((reference) => unlandedWork(workspace, reference, verb))
  );
}

/**
 * A verb as a person means it: where a run has left work unlanded, `accept` and `reject` decide on that work.
 * Such tasks go one at a time, since each takes a check. Otherwise all the tasks change or none does.
 */
export function moveTasks(
  workspace: Workspace,
  references: string[],
  verb: LifecycleVerb,
  options: MoveOptions = {},
): Moved[] | Promise<Moved[]> {
  if (!mustWait(workspace, references, verb, options)) return moveAtOnce(workspace, references, verb, options);
  if (verb === "reopen") return reopenElsewhere(workspace, references, options.message);
  return checkAndMove(workspace, references, verb, options);
}

async function checkAndMove(
  workspace: Workspace,
  references: string[],
  verb: LifecycleVerb,
  options: MoveOptions,
): Promise<Moved[]> {
  const { requireOwnCheck } = await import("./hand-check.ts");
  for (const { id, verify } of checksDue(workspace, references, verb))
    await requireOwnCheck(workspace, id, verify, options.signal);
  if (verb === "accept" || verb === "reject") return decideOnEach(workspace, references, { ...options, verb });
  return moveAtOnce(workspace, references, verb, options);
}

/** The checks of those tasks that the verb would finish by a person's word. Work from a run is checked as it lands. */
function checksDue(workspace: Workspace, references: string[], verb: LifecycleVerb): { id: string; verify: string }[] {
  const { db } = workspace;
  return (verb === "done" || verb === "accept" ? references : []).flatMap((reference) => {
    if (unlandedWork(workspace, reference, verb)) return [];
    const id = findTask(workspace, reference);
    const { verify } = ownCheckOf(db, id, indexedContent(db, id)?.fields ?? {});
    return verify !== undefined && verbsFrom(stateOf(db, id).status).includes(verb) ? { id, verify } : [];
  });
}

function moveAtOnce(workspace: Workspace, references: string[], verb: LifecycleVerb, options: MoveOptions): Moved[] {
  if (options.commit !== undefined && !options.force)
    throw new CoppiceError(
      "stale",
      `No work waits on ${references.join(", ")}, so ${options.commit} cannot be judged.`,
    );
  const results = workspace.db.transaction(() =>
    references.map((reference) => transition(workspace, reference, verb, options)),
  );
  for (const { task } of results) {
    const branch = task.status === "done" && abandonedWork(workspace, task.id)?.work?.branch;
    if (branch) workspace.warn(`${task.id} is done, but the work on the branch ${branch} has not been landed.`);
  }
  return results;
}

async function decideOnEach(
  workspace: Workspace,
  references: string[],
  decision: Decision & { verb: LifecycleVerb },
): Promise<Moved[]> {
  const [{ decideOnWork }, { takeOverWork }] = await Promise.all([import("./decide.ts"), import("./taken-over.ts")]);
  const waiting = references.map((reference) => unlandedWork(workspace, reference, decision.verb));
  const decided = new Map<string, Attempt>();
  const results: Moved[] = [];
  for (const [index, reference] of references.entries()) {
    const found = waiting[index];
    const work = found?.endedAt ? await takeOverWork(workspace, findTask(workspace, reference), found) : found;
    if (!work) {
      results.push(transition(workspace, reference, decision.verb, decision));
      continue;
    }
    const wasReady = new Set([...readyIds(workspace), ...work.tasks]);
    // The tasks of one section share their work.
    const attempt = decided.get(work.id) ?? (await decideOnWork(workspace, work, decision));
    decided.set(work.id, attempt);
    const freed = readyIds(workspace).filter((id) => !wasReady.has(id));
    const task =
      attempt.source === NATIVE
        ? taskOf(workspace, findTask(workspace, reference))
        : trackedTask(attempt, reportOf(attempt)?.status ?? "review");
    const commit = landedAs(attempt);
    const landed = commit ? { target: destinationOf(attempt), commit } : undefined;
    results.push({ task, madeReady: freed.map((id) => taskOf(workspace, id)), closed: [], landed });
  }
  return results;
}

async function reopenElsewhere(workspace: Workspace, ids: string[], message: string | undefined): Promise<Moved[]> {
  const { reopenInTracker } = await import("../../tracking/trackers/reopen.ts");
  const results: Moved[] = [];
  for (const id of ids) {
    const task = await reopenInTracker(workspace, id, message);
    const last = attemptsAt(workspace.db, task.id).findLast(({ role }) => role === "work");
    if (last) updateAttempt(workspace.db, last.id, { isReopened: true });
    results.push({ task, madeReady: [], closed: [] });
  }
  return results;
}

function unlandedWork(workspace: Workspace, reference: string, verb: LifecycleVerb): Attempt | undefined {
  const { db } = workspace;
  const tracked = openAttemptAt(db, reference.trim());
  if (tracked) return tracked;
  const id = findTask(workspace, reference);
  const isSubmitted = verb === "accept" && stateOf(db, id).status === "review";
  return openAttemptAt(db, id) ?? (isSubmitted ? abandonedWork(workspace, id) : undefined);
}

/** The last work on this task, if its attempt has ended and it has neither landed nor been thrown away. */
function abandonedWork({ db }: Workspace, task: string): Attempt | undefined {
  const attempts = attemptsAt(db, task).filter(({ role }) => role === "work");
  return attempts.slice(attempts.findLastIndex(landedAs) + 1).findLast(({ work, endedAt }) => work?.branch && endedAt);
}
