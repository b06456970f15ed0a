import { mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";

const WRITABLE_BY_OTHERS = 0o022;

/**
 * Has Node keep compiled code between commands, where it can. Node runs whatever it finds in that cache, so its own
 * choice, the temporary folder that all users share, will not do. Child processes inherit none of this.
 */
export function useCompileCache(): void {
  const { enableCompileCache } = require("node:module") as { enableCompileCache?(folder: string): unknown };
  if (!enableCompileCache || process.env.NODE_DISABLE_COMPILE_CACHE) return;
  try {
    const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "coppice-compiled");
    if (!isAbsolute(folder) || !isOwn(folder)) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (isOwn(folder) && (statSync(folder).mode & WRITABLE_BY_OTHERS) === 0) enableCompileCache(folder);
  } catch {
    // With no home, or one that is read-only, a command only starts a little later.
  }
}

/** A missing folder goes by its parent. Under `sudo`, making it would lock the user out of their own cache. */
function isOwn(folder: string): boolean {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats ? stats.uid === process.getuid?.() : folder !== dirname(folder) && isOwn(dirname(folder));
}
