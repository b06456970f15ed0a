import { onTestFinished } from "vitest";
import { openWorkspace } from "../../src/tracking/sync/open.ts";
import { addTask } from "../../src/tracking/tasks/add.ts";
import { initProject } from "../../src/tracking/tasks/init.ts";
import { showTask } from "../../src/tracking/tasks/read.ts";
import { gitRepo } from "./repo.ts";

/** A project opened in this process, with the warnings that it has given. */
export async function openIn(repo = gitRepo(), actor = "tester") {
  const warnings = [];
  const workspace = await openWorkspace(
    { cwd: repo.dir, actor, onWarning: (message) => warnings.push(message) },
    { create: true },
  );
  onTestFinished(() => workspace.db.close());
  initProject(workspace);
  return {
    repo,
    workspace,
    warnings,
    add: (title, rest = {}) => addTask(workspace, { title, ...rest }).id,
    show: (id) => showTask(workspace, id),
    as: (name) => ({ ...workspace, actor: () => name }),
    file: (id) => `.coppice/tasks/${id}.md`,
  };
}

export const ids = (tasks) => tasks.map(({ id }) => id);

/** The error that `work` throws. */
export function refusal(work) {
  try {
    work();
  } catch (error) {
    return { code: error.code, message: error.message };
  }
  throw new Error("It was not refused.");
}
