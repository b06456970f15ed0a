import { ancestorsOf } from "../../model/graph/links.ts";
import { isFinished } from "../../model/task.ts";
import { closesWithChildren, nextStatus, type Verb } from "../../model/transitions.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { endWaitingAttempt } from "../../platform/store/attempts.ts";
import { endLease } from "../../platform/store/leases.ts";
import { childrenOf, outlinesById, parentOf, unfinishedChildrenOf } from "../../platform/store/queries.ts";
import {
  endedDeferrals,
  expiredLeases,
  readState,
  recordEvent,
  type TaskState,
  writeState,
} from "../../platform/store/state.ts";

/** The actor of changes that nobody asked for. */
export const SYSTEM = "coppice";

export interface Change {
  actor: string;
  message?: string | undefined;
  leaseUntil?: number | null;
  /** What the history calls it, if not the verb. */
  event?: string;
}

/** The one place where a status changes: by the transition table, in one transaction with its history entry. */
export function applyVerb({ db }: Workspace, id: string, verb: Verb, change: Change): void {
  db.transaction(() => {
    const before = stateOf(db, id);
    const status = nextStatus({ id, status: before.status }, verb);
    const at = Math.max(Date.now(), before.updatedAt + 1);
    // A claim keeps the feedback that the task was sent back with, and acceptance the text it was submitted with.
    const keepsText = verb === "claim" || (before.status === "review" && status === "done");
    writeState(db, id, {
      status,
      assignee: verb === "claim" ? change.actor : status === "open" ? null : before.assignee,
      leaseUntil: change.leaseUntil ?? null,
      resolution: change.message ?? (keepsText ? before.resolution : null),
      updatedAt: at,
    });
    const { actor, message, event = verb } = change;
    endLease(db, id, event === "expire" ? before.leaseUntil : null);
    recordEvent(db, { task: id, at, actor, event, from: before.status, to: status, message });
    if (before.status === "review")
      endWaitingAttempt(db, id, { outcome: verb === "reject" ? "rejected" : "withdrawn", detail: message });
  });
}

export function stateOf(db: Workspace["db"], id: string): TaskState {
  const state = readState(db, id);
  if (!state) throw new Error(`${id} has no state`);
  return state;
}

/** Opens the tasks whose lease has run out, and those that were deferred until now. */
export function expireLeases(workspace: Workspace): void {
  const { db } = workspace;
  if (expiredLeases(db, Date.now()).length + endedDeferrals(db, Date.now()).length === 0) return;
  db.transaction(() => {
    for (const id of endedDeferrals(db, Date.now())) applyVerb(workspace, id, "reopen", { actor: SYSTEM });
    for (const id of expiredLeases(db, Date.now())) {
      applyVerb(workspace, id, "release", {
        actor: SYSTEM,
        event: "expire",
        message: leaseRanOut(stateOf(db, id).assignee),
      });
    }
  });
}

export function leaseRanOut(holder: string | null): string {
  return `The lease of ${holder} ran out.`;
}

/** Closes `id` and the projects above it, as far as each is a project whose last child has finished. Returns them. */
export function closeProjectsFrom(workspace: Workspace, id: string | null): string[] {
  const { db } = workspace;
  const closed: string[] = [];
  for (const project of lineage(workspace, id)) {
    if (!closesWithChildren(project) || unfinishedChildrenOf(db, project.id).length > 0) break;
    if (childrenOf(db, project.id).length === 0) break;
    applyVerb(workspace, project.id, "done", { actor: SYSTEM, message: "All its tasks have finished." });
    closed.push(project.id);
  }
  return closed;
}

/** Reopens the closed projects among `id` and its ancestors, now that there is unfinished work under them. */
export function reopenProjectsFrom(workspace: Workspace, id: string | null): void {
  for (const { id: project, kind, status } of lineage(workspace, id)) {
    if (kind === "project" && isFinished(status)) applyVerb(workspace, project, "reopen", { actor: SYSTEM });
  }
}

function lineage({ db }: Workspace, id: string | null): ReturnType<typeof outlinesById> {
  const ids = id === null ? [] : [id, ...ancestorsOf({ parentOf: (child) => parentOf(db, child) }, id)];
  return ids.flatMap((member) => outlinesById(db, [member]));
}
