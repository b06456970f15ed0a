import { type Attempt, NATIVE } from "../../model/attempt.ts";
import { landedAs, reportOf } from "../../model/attempt-state.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttemptAt } from "../../platform/store/attempts.ts";
import { trackedTask } from "../../tracking/tasks/attempt-reports.ts";
import { findTask } from "../../tracking/tasks/freshness.ts";
import {
  type LifecycleVerb,
  type Transitioned,
  type TransitionOptions,
  transition,
} from "../../tracking/tasks/lifecycle.ts";
import { readyIds, taskOf } from "../../tracking/tasks/read.ts";
import { stateOf } from "../../tracking/tasks/status-change.ts";
import { isTrackerId } from "../../tracking/trackers/source.ts";
import { abandonedWork, takeOverWork } from "./taken-over.ts";

export interface MoveOptions extends TransitionOptions {
  /** Stops a check that `accept` has started. */
  signal?: AbortSignal;
  /** The commit that a verdict is on. */
  commit?: string;
}

export interface Moved extends Transitioned {
  /** Where the task's work went, if accepting it landed any. */
  landed?: { target: string; commit: string };
}

/**
 * A verb as a person means it: where a run has left work unlanded, `accept` and `reject` decide on that work.
 * Such tasks go one at a time, since each takes a check. Otherwise all the tasks change or none does.
 */
export async function moveTasks(
  workspace: Workspace,
  references: string[],
  verb: LifecycleVerb,
  options: MoveOptions = {},
): Promise<Moved[]> {
  if (verb === "reopen" && !workspace.attemptId && references.every(isTrackerId)) {
    return reopenElsewhere(workspace, references, options.message);
  }
  const move = (reference: string) => transition(workspace, reference, verb, options);
  const isVerdict = (verb === "accept" || verb === "reject") && !options.force && !workspace.attemptId;
  const waiting = isVerdict ? references.map((reference) => unlandedWork(workspace, reference, verb)) : [];
  if (!isVerdict || !waiting.some(Boolean)) return workspace.db.transaction(() => references.map(move));

  const { decideOnWork } = await import("./decide.ts");
  const decided = new Map<string, Attempt>();
  const results: Moved[] = [];
  for (const [index, reference] of references.entries()) {
    const found = waiting[index];
    const work = found?.endedAt ? await takeOverWork(workspace, findTask(workspace, reference), found) : found;
    if (!work) {
      results.push(move(reference));
      continue;
    }
    const wasReady = new Set([...readyIds(workspace), ...work.tasks]);
    // The tasks of one section share their work.
    const attempt = decided.get(work.id) ?? (await decideOnWork(workspace, work, { ...options, verb }));
    decided.set(work.id, attempt);
    const freed = readyIds(workspace).filter((id) => !wasReady.has(id));
    const task =
      attempt.source === NATIVE
        ? taskOf(workspace, findTask(workspace, reference))
        : trackedTask(attempt, reportOf(attempt)?.status ?? "review");
    const commit = landedAs(attempt);
    const landed = commit ? { target: attempt.target, commit } : undefined;
    results.push({ task, madeReady: freed.map((id) => taskOf(workspace, id)), closed: [], landed });
  }
  return results;
}

async function reopenElsewhere(
  workspace: Workspace,
  ids: string[],
  message: string | undefined,
): Promise<Transitioned[]> {
  const { reopenInTracker } = await import("../../tracking/trackers/reopen.ts");
  const results: Transitioned[] = [];
  for (const id of ids)
    results.push({ task: await reopenInTracker(workspace, id, message), madeReady: [], closed: [] });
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
