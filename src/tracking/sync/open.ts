import { openStore, type Workspace, type WorkspaceOptions } from "../../platform/project/workspace.ts";
import { rememberEnvironment } from "../../platform/secrets/remembered.ts";
import type { Database } from "../../platform/store/database.ts";
import { readMeta } from "../../platform/store/meta.ts";

/** Of the records in the database. */
const FORMAT = 2;

const upgrades = () => import("../../platform/upgrade/upgrade.ts");

/** Opens the project around `cwd`. A new database starts from the state that git has for it. */
export async function openWorkspace(options: WorkspaceOptions = {}, { create = false } = {}): Promise<Workspace> {
  rememberEnvironment();
  const beforeMigrating = async (db: Database) => {
    if (db.formatVersion === 1) (await upgrades()).requireNoOldRun(db);
  };
  const workspace = await openStore(options, { create, beforeMigrating });
  try {
    if (readMeta(workspace.db, "format") !== FORMAT) await (await upgrades()).upgradeStore(workspace, FORMAT);
    if (!readMeta(workspace.db, "adopted")) (await import("./adopt.ts")).adoptState(workspace);
    return workspace;
  } catch (error) {
    workspace.db.close();
    throw error;
  }
}
