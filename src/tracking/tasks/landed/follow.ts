import { type Absence, describeAbsence } from "../../../model/absence.ts";
import { landedAs } from "../../../model/attempt-state.ts";
import { named, ownWords, type Shareable } from "../../../model/shareable.ts";
import { type BranchTip, checkedOutBranch, headStamp } from "../../../platform/git/branch.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { landedWork, replaceAbsences } from "../../../platform/store/absences.ts";
import { attemptsAt, updateAttempt } from "../../../platform/store/attempts.ts";
import { readMeta, writeMeta } from "../../../platform/store/meta.ts";
import { parentOf } from "../../../platform/store/queries.ts";
import { eventsOf, writeData } from "../../../platform/store/state.ts";
import { applyVerb, closeProjectsFrom, reopenProjectsFrom, SYSTEM, stateOf } from "../status-change.ts";
import { findAbsences, isTakenBack, withAncestors } from "./absences.ts";
import { type History, readHistory } from "./history.ts";
import { FOUND_REVERTED, recordLandings, unrecordedLandings, unrecordedReverts } from "./trailers.ts";

/** What the history calls the two changes of status that the code itself makes. */
const REVERTED = "reverted";
const RESTORED = "restored";

/** In `meta`: by task, the ref on which this clone saw its work go. */
const TAKEN_BACK = "taken back";

/**
 * Call before saying what is ready. Makes statuses and stored absences follow the branch that is checked out.
 * While that has not moved and no landing is new, it reads two small files and starts no process.
 */
export function followCheckout(workspace: Workspace): void {
  const { db, repository, folder } = workspace;
  const stamp = headStamp(repository);
  if (readMeta(db, "followed") === stamp) return;
  folder.noticeChanges();
  const branch = checkedOutBranch(repository);
  const history = branch && readHistory(workspace, branch.tip);
  db.unsynced(() =>
    db.transaction(() => {
      const absences = branch && history ? followBranch(workspace, branch, history) : new Map();
      replaceAbsences(db, withAncestors(absences, { parentOf: (id) => parentOf(db, id) }));
      writeMeta(db, "followed", stamp);
    }),
  );
}

/**
 * Finishes the tasks that the branch has landed, blocks those whose work has been taken out of it, and finishes them
 * again if that comes back. Returns the work of finished tasks that it lacks.
 */
export function followBranch(workspace: Workspace, branch: BranchTip, history: History): Map<string, Absence> {
  const { db, root } = workspace;
  return db.transaction(() => {
    recordLandings(workspace, branch, unrecordedLandings(workspace, branch, history));
    const takenBack = new Map(
      readMeta<[string, string][]>(db, TAKEN_BACK)?.filter(([id]) => isBlockedByRevert(workspace, id)),
    );
    for (const task of blockFoundReverted(workspace, branch, history)) takenBack.set(task, branch.ref);
    const awaited = takenBack.size > 0 ? landedWork(db, "blocked").filter(({ task }) => takenBack.has(task)) : [];
    const absences = findAbsences(workspace, branch, history, [...landedWork(db, "done"), ...awaited]);

    for (const { task } of awaited) {
      if (!absences.delete(task) && takenBack.get(task) === branch.ref) restore(workspace, task, branch);
    }
    for (const [task, absence] of absences) {
      if (branch.name === undefined || !isTakenBack(root, branch, absence)) continue;
      takeBack(workspace, absence, branch);
      takenBack.set(task, branch.ref);
      absences.delete(task);
    }
    writeMeta(db, TAKEN_BACK, [...takenBack]);
    return absences;
  });
}

export function isBlockedByRevert({ db }: Workspace, id: string): boolean {
  const last = eventsOf(db, id).findLast(({ to }) => to !== null)?.event;
  return last === REVERTED || last === FOUND_REVERTED;
}

export function takenBackWords(absence: Absence): Shareable {
  return ownWords`Its work ${named(describeAbsence(absence))}. Reopen the task to have it done again.`;
}

/** Blocks the open tasks that were landed and reverted unknown to this clone, and returns them. */
function blockFoundReverted(workspace: Workspace, branch: BranchTip, history: History): string[] {
  const { db } = workspace;
  const landings = unrecordedReverts(workspace, branch, history);
  const name = branch.name ?? "";
  const work = landings.map(({ task, commit }) => ({ task, commit, branch: name }));
  const absences = findAbsences(workspace, branch, history, work);
  for (const landing of landings) {
    const { task, commit, at } = landing;
    const absence = absences.get(task);
    if (absence) {
      writeData(db, task, { commit, branch: name }, Math.max(at, stateOf(db, task).updatedAt));
      applyVerb(workspace, task, "block", { actor: SYSTEM, event: FOUND_REVERTED, message: takenBackWords(absence) });
    } else recordLandings(workspace, branch, [landing]);
  }
  return [...absences.keys()];
}

function takeBack(workspace: Workspace, absence: Absence, { tip }: BranchTip): void {
  const { task } = absence;
  applyVerb(workspace, task, "reopen", { actor: SYSTEM, event: REVERTED });
  applyVerb(workspace, task, "block", { actor: SYSTEM, event: REVERTED, message: takenBackWords(absence) });
  reopenProjectsFrom(workspace, parentOf(workspace.db, task));
  markUndone(workspace, task, absence.by ?? tip);
}

function restore(workspace: Workspace, task: string, { name }: BranchTip): void {
  applyVerb(workspace, task, "reopen", { actor: SYSTEM, event: RESTORED });
  applyVerb(workspace, task, "done", { actor: SYSTEM, event: RESTORED, message: `Its work is back on ${name}.` });
  closeProjectsFrom(workspace, parentOf(workspace.db, task));
  markUndone(workspace, task, null);
}

/** So that reports do not list it as landed. */
function markUndone({ db }: Workspace, task: string, undoneBy: string | null): void {
  const attempt = attemptsAt(db, task).findLast(landedAs);
  if (attempt) updateAttempt(db, attempt.id, { undoneBy });
}
