import { RUN_ACTOR } from "../../../model/attempt.ts";
import { isPullRequestBranch } from "../../../model/delivery.ts";
import { ancestorsOf } from "../../../model/graph/links.ts";
import { isFinished } from "../../../model/task.ts";
import { type BranchTip, checkedOutBranch } from "../../../platform/git/branch.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { openAttemptAt } from "../../../platform/store/attempts.ts";
import { parentOf, unfinishedChildrenOf } from "../../../platform/store/queries.ts";
import { eventsOf, readData, readState, writeData } from "../../../platform/store/state.ts";
import { selectIds } from "../../../platform/store/task-lists.ts";
import { applyVerb, closeProjectsFrom, stateOf } from "../status-change.ts";
import { type History, isStanding, readHistory, type TaskCommit } from "./history.ts";

/** What the history calls a status that was read from a commit's trailer. */
const TRAILER_EVENT = "landed";

/** The same where that commit had been reverted before this clone knew of it. */
export const FOUND_REVERTED = "found reverted";

/** Whether any clone would work this out by itself, so that it is nobody's decision. */
export function isInferred({ event }: { event: string }): boolean {
  return ["expire", TRAILER_EVENT, FOUND_REVERTED].includes(event);
}

/** The commits on this branch that finish tasks which are not done here yet, oldest first. */
export function unrecordedLandings(workspace: Workspace, branch: BranchTip, history: History): TaskCommit[] {
  return newsOn(workspace, branch, history, isStanding);
}

/** The same, of commits that look reverted. Nobody has asked here for those tasks to be done again. */
export function unrecordedReverts(workspace: Workspace, branch: BranchTip, history: History): TaskCommit[] {
  const { db } = workspace;
  const isUnasked = ({ task, at }: TaskCommit) =>
    stateOf(db, task).status === "open" && !eventsOf(db, task).some((each) => each.event === "reopen" && each.at >= at);
  if (branch.name === undefined || history.lastRevert === undefined) return [];
  return newsOn(workspace, branch, history, (landing) => !isStanding(landing) && isUnasked(landing));
}

function newsOn(
  { db }: Workspace,
  { name }: BranchTip,
  history: History,
  isWanted: (landing: TaskCommit) => boolean,
): TaskCommit[] {
  if (isPullRequestBranch(name ?? "")) return [];
  const ids = [...history.landings.keys()];
  const pending = new Set(selectIds(db, { ids, statuses: ["open", "in_progress", "review", "failed"] }));
  const isNews = (landing: TaskCommit) => {
    const { task, commit, at } = landing;
    const data = readData(db, task);
    const { status, assignee } = stateOf(db, task);
    // With no attempt here, a run's task was synced from another clone while it was under way.
    const isFree = status === "open" || status === "failed" || assignee === RUN_ACTOR;
    // Work in a pull request is done once it is on that one's base.
    const isAwaited = data.base && status === "review" ? data.base === name : isFree && data.commit !== commit;
    // Whoever reopened the task after this commit knew of it.
    const isReopened = eventsOf(db, task).some((event) => event.from === "done" && event.at >= at);
    return isAwaited && !isReopened && !isUndoneWithin(history, data.commit, landing) && !openAttemptAt(db, task);
  };
  return [...history.landings.values()]
    .filter((landing) => pending.has(landing.task) && isWanted(landing) && isNews(landing))
    .reverse();
}

export function recordLandings(workspace: Workspace, { name }: BranchTip, landings: TaskCommit[]): void {
  const { db } = workspace;
  if (landings.length === 0) return;
  db.transaction(() => {
    // A squash names a parent and its children at once, and the children finish first.
    const depthOf = ({ task }: TaskCommit) => ancestorsOf({ parentOf: (id) => parentOf(db, id) }, task).length;
    const deepestFirst = landings.map((each) => ({ ...each, depth: depthOf(each) })).sort((a, b) => b.depth - a.depth);
    for (const { task, commit, author, at } of deepestFirst) {
      const { status, updatedAt } = stateOf(db, task);
      if (isFinished(status) || unfinishedChildrenOf(db, task).length > 0) continue;
      const change = { actor: author, event: TRAILER_EVENT, message: `Landed as ${commit.slice(0, 12)}.` };
      if (status === "failed") applyVerb(workspace, task, "reopen", change);
      applyVerb(workspace, task, "done", change);
      // Dated early, so that in a sync it gives way to what the clone that landed the work knows.
      writeData(db, task, { commit, ...(name !== undefined && { branch: name }) }, Math.max(at, updatedAt));
      if (readData(db, task).base) writeData(db, task, { base: "" });
      closeProjectsFrom(workspace, parentOf(db, task));
    }
  });
}

/** The same for the branch that is checked out, with the way to record each. */
export function landingsHere(workspace: Workspace): (TaskCommit & { record(): void })[] {
  const branch = checkedOutBranch(workspace.repository);
  if (!branch) return [];
  return unrecordedLandings(workspace, branch, readHistory(workspace, branch.tip)).map((landing) => ({
    ...landing,
    record: () => recordLandings(workspace, branch, [landing]),
  }));
}

/** Whether the branch that is checked out has ever landed one of this store's tasks. */
export function hasTrailersHere(workspace: Workspace): boolean {
  const branch = checkedOutBranch(workspace.repository);
  const tasks = branch ? [...readHistory(workspace, branch.tip).landings.keys()] : [];
  return tasks.some((task) => readState(workspace.db, task));
}

/** A squash may hold both the work and its revert. */
function isUndoneWithin(history: History, work: string | undefined, { commit }: TaskCommit): boolean {
  return work !== undefined && history.revertOf(work) === commit;
}
