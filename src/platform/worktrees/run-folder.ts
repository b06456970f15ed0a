import { existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { writeCommandInto } from "../agents/tool-server.ts";
import { tryGit } from "../git/git.ts";
import { listWorktreesAsync } from "../git/repository.ts";
import type { Settings } from "../project/settings.ts";

/**
 * Where a run keeps its worktrees. It is outside the checkout, whose test runners and editors would crawl them,
 * and outside `.git`, under which several test runners find no files at all.
 */
export function runFolderPath(root: string, settings: Pick<Settings, "worktrees">, runId: string): string {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "coppice");
  const parent = resolve(root, settings.worktrees?.replace(/^~(?=\/|$)/, homedir) ?? cache);
  mkdirSync(parent, { recursive: true });
  return join(realpathSync(parent), `${basename(root).replace(/\W+/g, "-")}-${runId}`);
}

export function makeRunFolder(folder: string, root: string, settings: Pick<Settings, "setup">): void {
  mkdirSync(binFolder(folder), { recursive: true, mode: 0o700 });
  writeCommandInto(binFolder(folder));
  // Node looks for packages in every parent folder, so `npm test` works in a worktree with nothing set up.
  const packages = join(root, "node_modules");
  if (settings.setup === undefined && existsSync(packages)) symlinkSync(packages, join(folder, "node_modules"));
}

/** Goes first on an agent's PATH, so that `coppice` is this very program however the user started it. */
export function binFolder(folder: string): string {
  return join(folder, "bin");
}

/** Removes the run's worktrees, registered or half made. */
export async function removeRunFolder(folder: string, root: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  for (const { path } of await listWorktreesAsync(root)) {
    // Forced twice, because one that was killed while being added is still locked.
    if (path.startsWith(`${folder}/`)) await tryGit(root, ["worktree", "remove", "--force", "--force", path]);
  }
}
