import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "./workspace.ts";

type HasStateDir = Pick<Workspace, "stateDir">;

/** JSON Lines, for `readTranscript`. Like the check's output it is apart from task state, and may be deleted. */
export function transcriptPath(project: HasStateDir, conversation: string): string {
  return join(recordsFolder(project), `${conversation}.jsonl`);
}

export function checkLogPath(project: HasStateDir, attempt: string): string {
  return join(recordsFolder(project), `${attempt}.check.txt`);
}

/** For what the attempt's agent made that could not be part of its commit. */
export function keptFolder(project: HasStateDir, attempt: string): string {
  return join(recordsFolder(project), `${attempt}.kept`);
}

/** What other programs would obey in the user's checkout, as a session or a check found it. */
export function obeyedRecordPath(project: HasStateDir, id: string): string {
  return join(recordsFolder(project), `${id}.obeyed.json`);
}

/** How the check ended and the end of what it printed, if the attempt got that far. */
export function readCheckOutput(project: HasStateDir, attempt: string): string | null {
  const path = checkLogPath(project, attempt);
  return existsSync(path) ? readFileSync(path, "utf8") : null;
}

function recordsFolder({ stateDir }: HasStateDir): string {
  const folder = join(stateDir, "attempts");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
