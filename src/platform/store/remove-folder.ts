import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { rm } from "node:fs/promises";

const WHOLE = { recursive: true, force: true, maxRetries: 3 };

/** Also where an agent or a check has left folders that cannot be written, as Go does with its modules. */
export async function removeFolder(folder: string): Promise<void> {
  await rm(folder, WHOLE).catch(() => removeFolderSync(folder));
}

export function removeFolderSync(folder: string): void {
  try {
    rmSync(folder, WHOLE);
  } catch {
    // It follows no link inside the folder.
    spawnSync("chmod", ["-R", "u+rwX", folder]);
    rmSync(folder, WHOLE);
  }
}
