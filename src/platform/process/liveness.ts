import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isLocked } from "./lock.ts";

/** A supervisor's folder is hidden until it is locked. One that stays so for this long was killed in between. */
const START_MS = 60_000;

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
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const madeAt = (id: string) => statSync(join(folder, id), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  const isStarting = (id: string) => id.startsWith(".") && Date.now() - madeAt(id) < START_MS;
  return entries
    .flatMap((entry) => (entry.isDirectory() ? entry.name : []))
    .filter((id) => !isStarting(id) && !isSupervising(stateDir, id));
}
