import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isLocked } from "./lock.ts";

/** Holds a folder of records for each supervisor that is alive, or has died and not been cleared up after. */
export function supervisorsFolder(stateDir: string): string {
  return join(stateDir, "supervisors");
}

export function lockOf(records: string): string {
  return join(records, "lock");
}

/** Whether the run, worker, planner or session with this id is alive. Host names and process ids play no part. */
export function isSupervising(stateDir: string, id: string): boolean {
  return isLocked(lockOf(join(supervisorsFolder(stateDir), id)));
}

export function deadSupervisors(stateDir: string): string[] {
  const folder = supervisorsFolder(stateDir);
  const ids = existsSync(folder) ? readdirSync(folder) : [];
  return ids.filter((id) => !id.startsWith(".") && !isSupervising(stateDir, id));
}
