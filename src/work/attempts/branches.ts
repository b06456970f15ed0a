import { type Attempt, BRANCH_FOLDER, type Work, workRef } from "../../model/attempt.ts";
import { endingOf, landedAs } from "../../model/attempt-state.ts";
import { git, QUIETLY, tryGit } from "../../platform/git/git.ts";
import { changesBetween, isAncestor, setRefs, squash } from "../../platform/git/plumbing.ts";
import { resolveRef } from "../../platform/git/repository.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt, attemptsWithWork, updateAttempt } from "../../platform/store/attempts.ts";
import { UNLANDED_SUBJECT } from "../../platform/worktrees/snapshot.ts";
import type { Target } from "../landing/target.ts";
import { targetOf } from "../landing/targets/open.ts";

/** How far back a branch's own log is read for where the target used to be. */
const MOST_EARLIER_TIPS = 200;

/** Describes a commit that holds a whole change. */
export async function workIn(root: string, commit: string, branch: string, tip = commit): Promise<Work> {
  const changes = await changesBetween(root, `${commit}^`, commit);
  const submodules = changes.filter(({ isSubmodule }) => isSubmodule).map(({ path }) => path);
  return { commit, paths: changes.map(({ path }) => path), submodules, branch, tip };
}

/** Whether a person has moved the attempt's branch since its work was last taken. */
export async function isAmended(workspace: Workspace, { work }: Attempt): Promise<boolean> {
  const found = work && (await findBranch(workspace, work));
  return found !== undefined && found.tip !== work?.tip;
}

/** Records what a person has made of the attempt's branch as its work. Returns the attempt as it then is. */
export async function takeWork(workspace: Workspace, attempt: Attempt): Promise<Attempt> {
  const work = await currentWork(workspace, attempt);
  if (!work || work === attempt.work) return attempt;
  await setRefs(workspace.root, [[workRef(attempt.id), work.commit]]);
  return updateAttempt(workspace.db, attempt.id, { work });
}

/** The attempt's work with whatever a person has added. With its branch deleted, it is what was last taken. */
export async function currentWork(workspace: Workspace, attempt: Attempt): Promise<Work | undefined> {
  const { root } = workspace;
  const { work } = attempt;
  const found = work && (await findBranch(workspace, work));
  if (!work || !found || found.tip === work.tip) return work;
  const { branch, tip } = found;
  const start = await startOf(root, targetOf(workspace, attempt), work, tip);
  // A branch that was set back to the target has lost the work. One that was merged by hand has nothing left to land.
  const isSetBack = start === tip && !(await isAncestor(root, work.tip, tip)) && !(await wasMadeOn(root, branch, tip));
  if (isSetBack) return { ...work, branch, tip };
  return workIn(root, await squash(root, start, tip, UNLANDED_SUBJECT), branch, tip);
}

/**
 * Where the branch's own commits begin. The person may have merged the target into it or rebased it,
 * and the target may have been set back since: what was once on the target is no part of this work.
 */
async function startOf(root: string, { ref }: Target, work: Work, tip: string): Promise<string> {
  const mergeBase = async (...others: string[]) => {
    const bases = (await git(root, ["merge-base", "--all", tip, ref, `${work.commit}^`, ...others])).split("\n");
    // Of several, one that the target has dropped: what the target still has does no harm in the work.
    for (const base of bases.slice(0, -1)) if (!(await isAncestor(root, base, ref))) return base;
    return bases.at(-1) ?? tip;
  };
  const earlier = await tryGit(root, ["rev-list", "--walk-reflogs", `-${MOST_EARLIER_TIPS}`, ref, "--"]);
  const start = await mergeBase(...earlier.stdout.split("\n").filter(Boolean));
  const wasMerged = start === tip || (await isAncestor(root, work.tip, start));
  return wasMerged ? mergeBase() : start;
}

/** Whether the branch's log shows that the commit was made there, by hand or by a rebase, and not just pointed at. */
async function wasMadeOn(root: string, branch: string, commit: string): Promise<boolean> {
  const log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", `refs/heads/${branch}`, "--"];
  const making = new RegExp(`^${commit} (commit|.*\\(finish\\): .* onto (?!${commit}))`, "m");
  return making.test((await tryGit(root, log)).stdout);
}

/** It follows a rename, which git notes in the branch's log. */
async function findBranch(
  { repository, root }: Workspace,
  { branch }: Work,
): Promise<{ branch: string; tip: string } | undefined> {
  if (branch === undefined) return undefined;
  const tip = await resolveRef(repository, `refs/heads/${branch}`);
  if (tip) return { branch, tip };
  const renaming = ["--fixed-strings", `--grep-reflog=renamed refs/heads/${branch} to `];
  const { stdout } = await tryGit(root, [
    "log",
    "--walk-reflogs",
    "-1",
    "--no-show-signature",
    "--format=%gD",
    ...renaming,
    "--branches",
  ]);
  const renamed = stdout.replace(/^refs\/heads\/|@\{.*$/g, "");
  const renamedTip = renamed && (await resolveRef(repository, `refs/heads/${renamed}`));
  return renamedTip ? { branch: renamed, tip: renamedTip } : undefined;
}

/**
 * Lets go of work that has landed, and of ended attempts' work whose branch a person has deleted.
 * Returns the attempts whose work is still held.
 */
export async function releaseSpentWork(workspace: Workspace): Promise<Attempt[]> {
  const { db, root } = workspace;
  const spent: { id: string; branch?: string }[] = [];
  const held: Attempt[] = [];
  for (const attempt of attemptsWithWork(db)) {
    const { id, work } = attempt;
    const found = work && (await findBranch(workspace, work));
    const isSpent = endingOf(attempt) && (!found || (found.tip === work?.tip && isCovered(workspace, attempt)));
    // A branch that a person has renamed is theirs.
    if (isSpent) spent.push({ id, branch: found?.branch.startsWith(`${BRANCH_FOLDER}/`) ? found.branch : undefined });
    else
      held.push(
        found && found.branch !== work?.branch ? updateAttempt(db, id, { work: { branch: found.branch } }) : attempt,
      );
  }

  const branches = [...new Set(spent.flatMap(({ branch }) => branch ?? []))];
  // Git refuses to delete one that is checked out, and goes on to the next.
  for (let from = 0; from < branches.length; from += 500) {
    await tryGit(root, [...QUIETLY, "branch", "-D", ...branches.slice(from, from + 500)]);
  }
  const left =
    branches.length > 0
      ? await git(root, ["for-each-ref", "--format=%(refname:lstrip=2)", `refs/heads/${BRANCH_FOLDER}/`])
      : "";
  const released = spent.filter(({ branch }) => branch === undefined || !left.split("\n").includes(branch));
  await setRefs(
    root,
    released.map(({ id }) => [workRef(id)]),
  );
  db.transaction(() => {
    for (const { id } of released) updateAttempt(db, id, { work: { branch: null } });
  });
  return held;
}

/** Each attempt goes on from the last one's work, so a landing covers those before it. */
function isCovered({ db }: Workspace, { task, number }: Attempt): boolean {
  return attemptsAt(db, task).some((other) => other.task === task && other.number >= number && landedAs(other));
}
