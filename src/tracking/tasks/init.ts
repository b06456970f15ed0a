import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { SETTINGS_FILE } from "../../platform/project/paths.ts";
import { FORMAT_VERSION } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { replaceFile } from "../../platform/store/disk.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { noticeAll } from "./freshness.ts";

const SETTINGS_TEMPLATE = `# Coppice's settings. Flags override them.
version: ${FORMAT_VERSION}

# agent: claude       # or opencode, codex, gemini
# verify: npm test    # must pass before any work lands; the default is the usual one
# setup: npm ci       # prepares a worktree; the default is what the lock files call for
`;

export interface InitResult {
  root: string;
  /** False when there was a project here already. */
  created: boolean;
  folder: string;
  /** How many tasks were there already. */
  tasks: number;
}

/** Makes whatever is absent and adopts the rest. It touches nothing of git's. */
export function initProject(workspace: Workspace): InitResult {
  const { root, folder, db } = workspace;
  const created = !existsSync(join(root, SETTINGS_FILE));
  if (created) replaceFile(join(root, SETTINGS_FILE), SETTINGS_TEMPLATE);
  mkdirSync(join(root, folder.path), { recursive: true });
  noticeAll(workspace, "all");
  return { root, created, folder: folder.path, tasks: selectTasks(db).length };
}
