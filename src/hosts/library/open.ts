import { hasCode } from "../../model/errors.ts";
import { openWorkspace } from "../../tracking/sync/open.ts";
import { addTask } from "../../tracking/tasks/add.ts";
import { archiveTasks } from "../../tracking/tasks/archive.ts";
import { claimNext, claimTask } from "../../tracking/tasks/claim.ts";
import { addDependency, addNote, editTask, promoteDraft, removeDependency } from "../../tracking/tasks/edit.ts";
import { findTask } from "../../tracking/tasks/freshness.ts";
import { transition } from "../../tracking/tasks/lifecycle.ts";
import { listTasks, readyTasks, showTask } from "../../tracking/tasks/read.ts";
import { removeTasks } from "../../tracking/tasks/remove.ts";
import { searchTasks } from "../../tracking/tasks/search.ts";
import { NativeTracker } from "../../tracking/trackers/native.ts";
import type { Project, ProjectOptions } from "./project.ts";

/** Opens the project around `folder`, which may be any subfolder or worktree of its repository. */
export async function openProject(folder = ".", { create, ...options }: ProjectOptions = {}): Promise<Project> {
  const workspace = await openWorkspace({ ...options, cwd: folder }, { create });
  if (create) (await import("../../tracking/tasks/init.ts")).initProject(workspace);
  return {
    root: workspace.root,
    add: (task) => addTask(workspace, task),
    edit: (id, edit) => editTask(workspace, id, edit),
    note: (id, text) => addNote(workspace, id, text),
    addDependency: (id, blocker) => addDependency(workspace, id, blocker),
    removeDependency: (id, blocker) => removeDependency(workspace, id, blocker),
    promote: (id) => promoteDraft(workspace, id),
    remove: (id, options) => void removeTasks(workspace, [id], options),
    show: (id) => showTask(workspace, id),
    list: (options) => listTasks(workspace, options),
    ready: (options) => readyTasks(workspace, options),
    search: (text, options) => searchTasks(workspace, text, options),
    tree: async (root) =>
      new NativeTracker(workspace).getTaskTree(root === undefined ? null : findTask(workspace, root)),
    claim: (id, options) => claimTask(workspace, id, options),
    claimNext(options) {
      try {
        return claimNext(workspace, options);
      } catch (error) {
        if (hasCode(error, "nothing_ready")) return undefined;
        throw error;
      }
    },
    transition: (id, verb, options) => transition(workspace, id, verb, options),
    sync: async (options) => (await import("../../tracking/sync/sync.ts")).syncState(workspace, options),
    archive: (options) => archiveTasks(workspace, options),
    close: () => workspace.db.close(),
  };
}
