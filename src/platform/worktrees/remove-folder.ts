import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { statOf } from "./file-stats.ts";

/** Also where an agent or a check has left folders that cannot be written, as Go does with its modules. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => makeWritable(folder).then(remove));
}

/** The removal that failed may still be at work on other entries, so any of them can go meanwhile. */
async function makeWritable(path: string): Promise<void> {
  if (!statOf(path)?.isDirectory()) return;
  await chmod(path, 0o700).catch(() => {});
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  for (const entry of entries) if (entry.isDirectory()) await makeWritable(join(path, entry.name));
}
