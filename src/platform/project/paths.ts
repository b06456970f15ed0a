import { homedir } from "node:os";
import { join } from "node:path";
import type { Repository } from "../git/repository.ts";

export const COPPICE_FOLDER = ".coppice";
export const SETTINGS_FILE = `${COPPICE_FOLDER}/config.yaml`;

/** In the folder of a store, this shows that it is not the real one. */
export const STAND_IN_MARK = "in-sandbox";

export function stateDirOf(repository: Repository): string {
  return join(repository.commonDir, "coppice");
}

export function databasePathOf(repository: Repository): string {
  return join(stateDirOf(repository), "state.db");
}

export function cacheFolder(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), name);
}
