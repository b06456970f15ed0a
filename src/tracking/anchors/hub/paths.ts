import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "../../../platform/git/repository.ts";

/** Each worktree has its own files, and so its own index. */
export function indexPathOf({ gitDir }: Repository): string {
  return join(gitDir, "coppice", "hub.db");
}

export function hasIndex(repository: Repository): boolean {
  return existsSync(indexPathOf(repository));
}
