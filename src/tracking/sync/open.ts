import type { Workspace, WorkspaceOptions } from "../../platform/project/workspace.ts";
import { openStore } from "../../platform/project/workspace.ts";
import { readMeta } from "../../platform/store/meta.ts";

/** Of the records in the database. */
const FORMAT = 2;

/** Opens the project around `cwd`. A new database starts from the state that git has for it. */
export async function openWorkspace(options: WorkspaceOptions = {}, { create = false } = {}): Promise<Workspace> {
  const workspace = await openStore(options, { create });
  try {
    if (readMeta(workspace.db, "format") !== FORMAT)
      await (await import("../../platform/upgrade/upgrade.ts")).upgradeStore(workspace, FORMAT);
    if (!readMeta(workspace.db, "adopted")) (await import("./adopt.ts")).adoptState(workspace);
    return workspace;
  } catch (error) {
    workspace.db.close();
    throw error;
  }
}
