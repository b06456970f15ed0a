import type { Absence } from "../../model/absence.ts";
import { NATIVE } from "../../model/attempt.ts";
import { buildGraph, hasOwnWork, linksOf, type TaskGraph } from "../../model/graph/graph.ts";
import { descendantsOf } from "../../model/graph/links.ts";
import { named, ownWords } from "../../model/shareable.ts";
import { isFinished, type Status } from "../../model/task.ts";
import type { TaskTree, Tracker, TreeTask } from "../../model/tracker.ts";
import { type BranchTip, checkedOutBranch } from "../../platform/git/branch.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { type LandedWork, landedWork } from "../../platform/store/absences.ts";
import { tasksVersion } from "../../platform/store/changes.ts";
import { findAbsences, isTakenBack, withAncestors } from "../tasks/landed/absences.ts";
import { followBranch, followCheckout, takenBackWords } from "../tasks/landed/follow.ts";
import { type History, isStanding, readHistory, type TaskCommit } from "../tasks/landed/history.ts";
import { recordLandings, unrecordedLandings } from "../tasks/landed/trailers.ts";
import type { OpenTracker } from "./open.ts";

/** The branch that a tree is to be true to. */
export interface FollowedBranch {
  branch(): Promise<BranchTip | undefined>;
  /** What this process has landed there needs no looking for. */
  ownCommits?: ReadonlySet<string>;
  isOwnAdvance?(from: string, to: string): boolean;
}

type Source = Pick<OpenTracker, "tracker" | "source">;

/**
 * Reads a tracker's trees as they stand on one branch: a finished task whose work is not there is marked `absent`.
 * With `movesTasks`, it also finishes the tasks that the branch has landed, and blocks those that it has reverted.
 */
export class BranchFollower {
  readonly #workspace: Workspace;
  readonly #tracker: Tracker;
  readonly #isNative: boolean;
  readonly #followed: FollowedBranch;
  readonly #movesTasks: boolean;
  /** Each finished task that has been looked for since someone else last moved the branch. */
  readonly #judged = new Map<string, Absence | undefined>();
  /** What another tracker has said of a task that was then in this status. */
  readonly #data = new Map<string, { status: Status; data: Record<string, string> }>();
  #seen: { branch: BranchTip; history: History } | undefined;
  #last: { tree: TaskTree; marked: TaskTree } | undefined;

  constructor(workspace: Workspace, { tracker, source }: Source, followed: FollowedBranch, movesTasks: boolean) {
    this.#workspace = workspace;
    this.#tracker = tracker;
    this.#isNative = source === NATIVE;
    this.#followed = followed;
    this.#movesTasks = movesTasks;
  }

  /** While the tree and the branch are the same, so is the answer. */
  async read(readTree: () => Promise<TaskTree>): Promise<TaskTree> {
    // The tree first, since work is on the branch before its task is done.
    let tree = await readTree();
    const branch = await this.#followed.branch();
    if (!branch) return tree;
    const known = this.#isOnlyOursUpTo(branch.tip) ? this.#seen?.history : undefined;
    if (known && this.#last?.tree === tree) return this.#last.marked;
    const history = known ?? readHistory(this.#workspace, branch.tip);
    if (!known) this.#judged.clear();
    this.#seen = { branch, history };
    this.#last = undefined;

    if (this.#movesTasks && this.#isNative && this.#followInStore(branch, history, !known)) tree = await readTree();
    await this.#judge(tree, branch, history, known !== undefined);
    if (this.#movesTasks && !this.#isNative && (await this.#followInTracker(tree, branch, history)))
      tree = await readTree();
    this.#last = { tree, marked: this.#marked(tree) };
    return this.#last.marked;
  }

  /** Call when a task's data has changed, since that names the commit which it is judged by. */
  forget(id: string): void {
    this.#data.delete(id);
    if (this.#judged.delete(id)) this.#last = undefined;
  }

  #isOnlyOursUpTo(tip: string): boolean {
    const from = this.#seen?.branch.tip;
    return from !== undefined && (from === tip || this.#followed.isOwnAdvance?.(from, tip) === true);
  }

  /** A task may be open again after someone else has landed it, as when the attempt here met their work as a conflict. */
  #followInStore(branch: BranchTip, history: History, hasMoved: boolean): boolean {
    const workspace = this.#workspace;
    const before = tasksVersion(workspace.db);
    if (hasMoved) followBranch(workspace, branch, history);
    else recordLandings(workspace, branch, unrecordedLandings(workspace, branch, history));
    return tasksVersion(workspace.db) !== before;
  }

  /** Returns whether it changed any task. One that the tracker has a commit for, and that is open, has been reopened. */
  async #followInTracker({ tasks }: TaskTree, branch: BranchTip, history: History): Promise<boolean> {
    const tracker = this.#tracker;
    let hasChanged = false;
    for (const task of tasks.filter(({ external }) => !external)) {
      const { id, status } = task;
      const [landing, absence] = [history.landings.get(id), this.#judged.get(id)];
      if (status === "open" && landing && !(await this.#dataOf(task)).commit) {
        await this.#recordLanding(landing, branch, history);
      } else if (absence && isTakenBack(this.#workspace.root, branch, absence)) {
        const { commit = "", base } = await this.#dataOf(task);
        await tracker.takeBack?.(id, takenBackWords(absence));
        // Its merge may have gone unrecorded, and must not finish it later.
        await tracker.setTaskData(id, { reverted: commit, ...(base && { base: "" }) });
      } else continue;
      this.#data.delete(id);
      hasChanged = true;
    }
    return hasChanged;
  }

  /** It may have been reverted before the tracker heard of it. */
  async #recordLanding({ task, commit }: TaskCommit, branch: BranchTip, history: History): Promise<void> {
    const work = { commit, branch: branch.name ?? "" };
    const absence = findAbsences(this.#workspace, branch, history, [{ task, ...work }]).get(task);
    if (absence) await this.#tracker.setTaskStatus(task, "blocked", takenBackWords(absence));
    else await this.#tracker.setTaskStatus(task, "done", ownWords`Landed as ${named(commit.slice(0, 12))}.`);
    await this.#tracker.setTaskData(task, { ...work, ...(absence && { reverted: commit }) });
  }

  async #judge(tree: TaskTree, branch: BranchTip, history: History, isOnlyOurs: boolean): Promise<void> {
    for (const { id, status } of tree.tasks) {
      if (status !== "done") this.#judged.delete(id);
      if (status !== this.#data.get(id)?.status) this.#data.delete(id);
    }
    const done = tree.tasks.filter(({ id, status }) => status === "done" && !this.#judged.has(id));
    const fresh = this.#isNative ? done : worthAsking(tree, done, history);
    if (fresh.length === 0) return;
    const ids = fresh.map(({ id }) => id);
    const all = this.#isNative ? landedWork(this.#workspace.db, "done", ids) : await this.#askForWork(fresh);
    const work = all.filter(({ commit }) => !(isOnlyOurs && this.#followed.ownCommits?.has(commit)));
    const absences = findAbsences(this.#workspace, branch, history, work);
    for (const id of ids) this.#judged.set(id, absences.get(id));
  }

  async #askForWork(tasks: TreeTask[]): Promise<LandedWork[]> {
    const work: LandedWork[] = [];
    for (const task of tasks) {
      const { commit, branch, reverted } = await this.#dataOf(task);
      if (commit && branch && commit !== reverted) work.push({ task: task.id, commit, branch });
    }
    return work;
  }

  async #dataOf({ id, status }: TreeTask): Promise<Record<string, string>> {
    const { data } = this.#data.get(id) ?? (await this.#tracker.getTask(id));
    this.#data.set(id, { status, data });
    return data;
  }

  #marked(tree: TaskTree): TaskTree {
    const own = new Map([...this.#judged].flatMap(([id, absence]) => (absence ? [[id, absence]] : [])));
    if (own.size === 0) return tree;
    const absences = withAncestors(own, linksOf(buildGraph(tree)));
    const mark = (task: TreeTask) =>
      task.status === "done" && absences.has(task.id) ? { ...task, absent: absences.get(task.id) } : task;
    return { ...tree, tasks: tree.tasks.map(mark) };
  }
}

/** A tracker's tree as it stands on the branch that is checked out. It changes nothing in another tracker. */
export function treeOnCheckout(workspace: Workspace, source: OpenTracker): Promise<TaskTree> {
  if (source.source === NATIVE) followCheckout(workspace);
  const followed = { branch: async () => checkedOutBranch(workspace.repository) };
  return new BranchFollower(workspace, source, followed, false).read(() => source.tracker.getTaskTree(source.root));
}

/** The tasks whose work some unfinished task needs. */
export function awaitedIn(graph: TaskGraph): Set<string> {
  const links = linksOf(graph);
  const waiters = [...graph.nodes.values()].filter(({ task }) => !isFinished(task.status));
  const blockers = waiters.flatMap((node) => [...node.dependencies, ...(hasOwnWork(node) ? node.children : [])]);
  return new Set([...new Set(blockers)].flatMap((id) => [id, ...descendantsOf(links, id)]));
}

/** Another tracker takes a request for each task, so it is asked only of those that look reverted or that others wait for. */
function worthAsking(tree: TaskTree, done: TreeTask[], history: History): TreeTask[] {
  if (done.length === 0) return [];
  const awaited = awaitedIn(buildGraph(tree));
  return done.filter(({ id, kind }) => {
    const landing = history.landings.get(id);
    return landing ? !isStanding(landing) : awaited.has(id) && kind !== "project";
  });
}
