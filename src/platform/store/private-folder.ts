import { chmodSync, mkdirSync, statSync } from "node:fs";
import { hasCode } from "../../model/errors.ts";

/** Makes the folder, or closes it to other users. That covers all within it, for the price of one look. */
export function makePrivateFolder(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) mkdirSync(path, { recursive: true, mode: 0o700 });
  else if (stats.mode & 0o077) closeToOthers(path);
}

function closeToOthers(path: string): void {
  try {
    chmodSync(path, 0o700);
  } catch (error) {
    // It is somebody else's, or its file system has no permissions to set.
    if (!hasCode(error, "EPERM", "EROFS", "ENOTSUP")) throw error;
  }
}
