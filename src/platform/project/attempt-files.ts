import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Attempt } from "../../model/attempt.ts";
import { keepHead } from "../../model/text.ts";
import { tryGit } from "../git/git.ts";
import type { Workspace } from "./workspace.ts";

const DIFF_CHARACTERS = 2_000_000;

/** JSON Lines, for `readTranscript`. Like the check's output it is apart from task state, and may be deleted. */
export function transcriptPath(workspace: Workspace, attempt: string): string {
  return join(recordsFolder(workspace), `${attempt}.jsonl`);
}

export function checkLogPath(workspace: Workspace, attempt: string): string {
  return join(recordsFolder(workspace), `${attempt}.check.txt`);
}

/** How the check ended and the end of what it printed, if the attempt got that far. */
export function readCheckOutput(workspace: Workspace, { id }: Attempt): string | null {
  const path = checkLogPath(workspace, id);
  return existsSync(path) ? readFileSync(path, "utf8") : null;
}

/** What landed, or else what the attempt's branch holds. Null if there is no change, or git no longer has it. */
export async function readDiff({ root }: Workspace, attempt: Attempt): Promise<string | null> {
  const { landed, base, branch, commit, endedAt } = attempt;
  const work = commit && (branch && !endedAt ? `refs/heads/${branch}` : commit);
  const range = landed ? [`${landed}^`, landed] : base && work ? [base, work] : undefined;
  const diff = range && (await tryGit(root, ["diff-tree", "-p", "-M", ...range, "--"])).stdout;
  return diff ? keepHead(diff, DIFF_CHARACTERS) : null;
}

function recordsFolder({ stateDir }: Workspace): string {
  const folder = join(stateDir, "attempts");
  mkdirSync(folder, { recursive: true });
  return folder;
}
