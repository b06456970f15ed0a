import type { Attempt } from "../../model/attempt.ts";
import { git, tryGit } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt, attemptsWithBranches, updateAttempt } from "../../platform/store/attempts.ts";
import { QUIETLY } from "../../platform/worktrees/worktree.ts";

export const BRANCH_FOLDER = "coppice";

export function branchFor({ task, id }: Pick<Attempt, "task" | "id">): string {
  return `${BRANCH_FOLDER}/${task.replace(/[^\w-]+/g, "-").slice(-60)}.${id}`;
}

/** Deletes the branches of ended attempts that hold no work, or work that has landed. Returns the attempts with the rest. */
export async function pruneBranches({ db, root }: Workspace): Promise<Attempt[]> {
  const attempts = attemptsWithBranches(db);
  if (attempts.length === 0) return [];
  let tips = await readTips(root);
  const isSpent = (attempt: Attempt): boolean => {
    const tip = tips.get(attempt.branch);
    if (!tip || !attempt.outcome) return false;
    if (tip === attempt.base) return true;
    // Each attempt goes on from the last one's work, so a landing covers those before it.
    const later = attemptsAt(db, attempt.task).filter(
      (other) => other.task === attempt.task && other.number >= attempt.number,
    );
    return tip === attempt.commit && later.some(({ landed }) => landed);
  };

  const spent = attempts.filter(isSpent).flatMap(({ branch }) => branch ?? []);
  // Git refuses to delete one that is checked out, and goes on to the next.
  for (let from = 0; from < spent.length; from += 500) {
    await tryGit(root, [...QUIETLY, "branch", "-D", ...spent.slice(from, from + 500)]);
  }
  const unlanded = attempts.filter((attempt) => tips.has(attempt.branch) && !isSpent(attempt));
  if (spent.length > 0) tips = await readTips(root);
  db.transaction(() => {
    for (const { id, branch, outcome } of attempts)
      if (outcome && !tips.has(branch)) updateAttempt(db, id, { branch: null });
  });
  return unlanded;
}

export async function deleteRef(root: string, ref: string): Promise<void> {
  await tryGit(root, [...QUIETLY, "update-ref", "-d", ref]);
}

async function readTips(root: string): Promise<Map<string | undefined, string | undefined>> {
  const lines = await git(root, [
    "for-each-ref",
    "--format=%(refname:lstrip=2) %(objectname)",
    `refs/heads/${BRANCH_FOLDER}/`,
  ]);
  return new Map(
    lines
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" ", 2) as [string, string]),
  );
}
