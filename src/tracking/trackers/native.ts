import { RUN_ACTOR } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { isFinished, type Status, type Task } from "../../model/task.ts";
import type { TaskBrief, TaskTree, Tracker } from "../../model/tracker.ts";
import { tryGitSync } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { tasksVersion } from "../../platform/store/changes.ts";
import { troubledFiles } from "../../platform/store/file-index.ts";
import {
  anchorsByTask,
  idsAround,
  parentOf,
  unfinishedChildrenOf,
  unfinishedCount,
} from "../../platform/store/queries.ts";
import { recordEvent, writeData } from "../../platform/store/state.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { heldError } from "../tasks/claim.ts";
import { noticeAll, noticeSome } from "../tasks/freshness.ts";
import { ownCheckOf } from "../tasks/own-check.ts";
import { blockOnQuestion, remarksIn } from "../tasks/questions.ts";
import { detailOf } from "../tasks/read.ts";
import { applyVerb, closeProjectsFrom, reopenProjectsFrom, stateOf } from "../tasks/status-change.ts";
import { verbsBetween } from "./moves.ts";
import { treeWithin } from "./tree.ts";

/** An edit in place shows only on a look at its file. Up to this many are looked at every time, and more at this rate. */
const FEW_FILES = 200;
const FILES_A_SECOND = 500;

/** Coppice's own store, as a run sees it. */
export class NativeTracker implements Tracker {
  readonly #workspace: Workspace;
  readonly #headAtStart: string;
  #lastTree = new Set<string>();
  #last: { tree: TaskTree; version: string | undefined } | undefined;
  #nextSweepAt = 0;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#headAtStart = this.#head();
  }

  async getTaskTree(root: string | null): Promise<TaskTree> {
    const { db } = this.#workspace;
    const last = this.#last?.tree.root === root ? this.#last : undefined;
    const isCurrent = () => last?.version === tasksVersion(db);
    this.#noticeEdits(last && (isCurrent() ? [] : root === null ? undefined : [...this.#lastTree]));
    if (last && isCurrent()) return last.tree;

    const version = tasksVersion(db);
    const ids = root === null ? undefined : idsAround(db, root);
    const tree = treeWithin(this.#present(ids), root);
    const anchors = anchorsByTask(db, ids);
    for (const task of tree.tasks) task.anchors = anchors.get(task.id);
    this.#lastTree = new Set(tree.tasks.map(({ id }) => id));
    this.#last = { tree, version };
    return tree;
  }

  async getTask(id: string): Promise<TaskBrief> {
    this.#workspace.folder.noticeEditsTo([id]);
    const task = detailOf(this.#workspace, this.#stored(id));
    const { title, status, description, resolution, notes, anchors, fields } = task;
    const choices = Object.entries(fields).filter(([key]) => key === "agent" || key === "model");
    const data = { ...Object.fromEntries(choices.map(([key, value]) => [key, `${value}`])), ...task.data };
    return {
      id,
      title,
      status,
      description,
      resolution,
      notes,
      anchors,
      data,
      remarks: remarksIn(task.history),
      heldByOther: isHeldByOther(task),
      ...ownCheckOf(this.#workspace.db, id, fields),
    };
  }

  async setTaskStatus(id: string, status: Status, message?: string, by = RUN_ACTOR): Promise<void> {
    const workspace = this.#workspace;
    const { db } = workspace;
    db.transaction(() => {
      const task = this.#stored(id);
      if (isHeldByOther(task)) throw heldError(id, stateOf(db, id), "The run leaves it to them.");
      // A child was added at the last moment, and a parent's own work comes last.
      const to = status === "done" && unfinishedChildrenOf(db, id).length > 0 ? "open" : status;
      const verbs = verbsBetween(task.status, to);
      for (const verb of verbs) {
        applyVerb(workspace, id, verb, {
          actor: verb === "claim" ? RUN_ACTOR : by,
          message: verb === verbs.at(-1) || verb === "reject" ? message : undefined,
        });
      }
      if (isFinished(to)) closeProjectsFrom(workspace, parentOf(db, id));
      else if (verbs.includes("reopen")) reopenProjectsFrom(workspace, parentOf(db, id));
    });
  }

  async ask(id: string, question: string, by = RUN_ACTOR): Promise<void> {
    const { db } = this.#workspace;
    db.transaction(() => {
      if (isHeldByOther(this.#stored(id))) throw heldError(id, stateOf(db, id), "The run leaves it to them.");
      blockOnQuestion(this.#workspace, id, question, by);
    });
  }

  async addNote(id: string, text: string): Promise<void> {
    const { db, actor } = this.#workspace;
    db.transaction(() => recordEvent(db, { task: this.#stored(id).id, actor: actor(), event: "note", message: text }));
  }

  async setTaskData(id: string, data: Record<string, string>): Promise<void> {
    const { db } = this.#workspace;
    db.transaction(() => writeData(db, this.#stored(id).id, data));
  }

  /** Looks at the files of these tasks, or by default at all. The rest get their look when it is due. */
  #noticeEdits(ids: string[] | undefined): void {
    const workspace = this.#workspace;
    if (ids && Date.now() < this.#nextSweepAt) noticeSome(workspace, ids);
    else {
      noticeAll(workspace);
      const count = unfinishedCount(workspace.db);
      this.#nextSweepAt = count > FEW_FILES ? Date.now() + (1000 * count) / FILES_A_SECOND : 0;
    }
  }

  /**
   * A task whose file is broken counts as blocked. One whose file is missing is gone, unless it had finished,
   * or went when the user switched branch during the run.
   */
  #present(ids: string[] | undefined): Map<string, Task> {
    const { db } = this.#workspace;
    const tasks = new Map(selectTasks(db, { ids, unreadable: true }).map((task) => [task.id, task]));
    const troubled = troubledFiles(db);
    const switched = troubled.some(({ health }) => health === "missing") && this.#head() !== this.#headAtStart;
    for (const { id, health } of troubled) {
      const task = tasks.get(id);
      if (health === "broken" && task?.status === "open") task.status = "blocked";
      if (health === "missing" && !(switched && this.#lastTree.has(id))) tasks.delete(id);
    }
    return tasks;
  }

  #stored(id: string): Task {
    const [task] = selectTasks(this.#workspace.db, { ids: [id], unreadable: true });
    if (!task) throw new CoppiceError("not_found", `The task ${id} is gone.`);
    return task;
  }

  #head(): string {
    return tryGitSync(this.#workspace.root, ["symbolic-ref", "--quiet", "HEAD"]).stdout;
  }
}

function isHeldByOther({ status, assignee }: Task): boolean {
  return status === "in_progress" && assignee !== RUN_ACTOR;
}
