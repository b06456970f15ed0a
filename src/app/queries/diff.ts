import type { Attempt } from "../../model/attempt.ts";
import { isWaiting, landedAs } from "../../model/attempt-state.ts";
import { keepHead } from "../../model/text.ts";
import { tryGit } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { currentWork } from "../../work/attempts/branches.ts";

const DIFF_CHARACTERS = 2_000_000;

/** What landed, or else what would. `diff` is null if there is no change, or git no longer has it. */
export async function readDiff(
  workspace: Workspace,
  attempt: Attempt,
): Promise<{ tip: string | undefined; diff: string | null }> {
  const work = isWaiting(attempt.state) ? await currentWork(workspace, attempt) : attempt.work;
  const commit = landedAs(attempt) ?? work?.commit;
  const diff = commit && (await tryGit(workspace.root, ["diff-tree", "-p", "-M", `${commit}^`, commit, "--"])).stdout;
  return { tip: work?.tip, diff: diff ? keepHead(diff, DIFF_CHARACTERS) : null };
}
