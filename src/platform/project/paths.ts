import { join } from "node:path";
import type { Repository } from "../git/repository.ts";

export const COPPICE_FOLDER = ".coppice";
export const SETTINGS_FILE = `${COPPICE_FOLDER}/config.yaml`;

export function stateDirOf(repository: Repository): string {
  return join(repository.commonDir, "coppice");
}

export function databasePathOf(repository: Repository): string {
  return join(stateDirOf(repository), "state.db");
}
