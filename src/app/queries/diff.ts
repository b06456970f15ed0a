import type { Attempt } from "../../model/attempt.ts";
import { isWaiting, landedAs } from "../../model/attempt-state.ts";
import { filesInDiff, withoutLines } from "../../model/diff.ts";
import { tryGit } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { currentWork } from "../../work/attempts/branches.ts";

const DIFF_CHARACTERS = 2_000_000;
const PART_CHARACTERS = 200_000;

/** What landed, or else what would. `diff` is of `commit`, and is null if there is no change, or git no longer has it. */
export async function readDiff(
  workspace: Workspace,
  attempt: Attempt,
): Promise<{ tip: string | undefined; commit: string | undefined; diff: string | null }> {
  const work = isWaiting(attempt.state) ? await currentWork(workspace, attempt) : attempt.work;
  const commit = landedAs(attempt) ?? work?.commit;
  const diff = commit && (await wholeDiff(workspace, commit));
  return { tip: work?.tip, commit, diff: diff ? withinLimit(diff) : null };
}

/** A part of the diff of a commit's nth file, for one that `readDiff` had no room for. Both count from 0. */
export async function readDiffPart(
  workspace: Workspace,
  { commit, file, part }: { commit: string; file: number; part: number },
): Promise<{ text: string; parts: number }> {
  const whole = filesInDiff(await wholeDiff(workspace, commit))[file] ?? "";
  return {
    text: whole.slice(part * PART_CHARACTERS, (part + 1) * PART_CHARACTERS),
    parts: Math.ceil(whole.length / PART_CHARACTERS),
  };
}

async function wholeDiff({ root }: Workspace, commit: string): Promise<string> {
  return (await tryGit(root, ["diff-tree", "-p", "-M", `${commit}^`, commit, "--"])).stdout;
}

/** Every file is named. The largest lose their lines, so that a generated file cannot hide the code after it. */
function withinLimit(diff: string): string {
  if (diff.length <= DIFF_CHARACTERS) return diff;
  const files = filesInDiff(diff);
  let room = DIFF_CHARACTERS;
  for (const [index, file] of [...files.entries()].sort(([, a], [, b]) => a.length - b.length)) {
    room -= file.length;
    if (room < 0) files[index] = withoutLines(file);
  }
  return files.join("");
}
