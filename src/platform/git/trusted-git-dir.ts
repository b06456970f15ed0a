import { existsSync, readFileSync } from "node:fs";

/** The file beside one of Coppice's worktrees that names the git directory with which Coppice reads it. */
export function pointerOf(worktree: string): string {
  return `${worktree}.coppice-git`;
}

/** Undefined unless this is the top of one of Coppice's worktrees. */
export function trustedGitDirOf(folder: string): string | undefined {
  const pointer = pointerOf(folder);
  return existsSync(pointer) ? readFileSync(pointer, "utf8") : undefined;
}

/** A file of settings that go before the user's whenever Coppice runs git on that worktree. It need not exist. */
export function overridesOf(gitDir: string): string {
  return `${gitDir}/overrides`;
}
