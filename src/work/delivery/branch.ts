import { CoppiceError } from "../../model/errors.ts";
import { git, tryGit } from "../../platform/git/git.ts";
import { isAncestor } from "../../platform/git/plumbing.ts";
import type { BranchRecord, PullRequests } from "../../tracking/trackers/github/pull-requests.ts";
import { nameIn } from "../../tracking/trackers/source.ts";
import type { Remote } from "./remote.ts";

const FOLDER = "coppice-pr/";
const MOST_MERGES = 1000;

export interface Forge {
  checkout: string;
  remote: Remote;
  pulls: PullRequests;
}

export interface BranchRoute {
  branch: string;
  /** What the pull request is to be merged into. */
  base: string;
  defaultBranch: string;
}

/** Settles where the work goes, and brings the branch up to what earlier runs and reviewers have pushed. */
export async function prepareBranch(forge: Forge, root: string | null, into: string | undefined): Promise<BranchRoute> {
  const { branch, record } = await chooseBranch(forge, root, into);
  const { defaultBranch, open } = record;
  if (branch === defaultBranch) {
    throw new CoppiceError("usage", `A pull request needs a branch of its own, so --into cannot be ${branch}.`);
  }
  await catchUp(forge, branch);
  return { branch, defaultBranch, base: open?.baseRefName ?? (await checkedOutBase(forge, branch)) ?? defaultBranch };
}

/** Whether all that the branch has went in with a pull request. More work on it would bring that along again. */
export async function isMerged({ checkout }: Forge, branch: string, record: BranchRecord): Promise<boolean> {
  const merged = record.lastMerged?.headRefOid;
  if (record.open || merged === undefined) return false;
  const tip = await tipOf(checkout, branch);
  return tip === undefined || tip === merged || !(await isAncestor(checkout, merged, tip));
}

/** The same tree gets the same branch in every run and clone, until that has been merged. */
async function chooseBranch(forge: Forge, root: string | null, into: string | undefined) {
  // Without hyphens, since Linear would take `ENG-12` in a branch's name to close the root, finished or not.
  const name = nameIn(root ?? "tasks")
    .replaceAll("-", "")
    .replace(/\W+/g, "-")
    .toLowerCase();
  for (let count = 1; count <= MOST_MERGES; count++) {
    const branch = into ?? `${FOLDER}${name}${count > 1 ? `.${count}` : ""}`;
    const record = await forge.pulls.of(branch);
    if (!(await isMerged(forge, branch, record))) return { branch, record };
    if (into !== undefined) break;
  }
  throw new CoppiceError("refused", `${into ?? FOLDER + name} has been merged. Name a new branch with --into.`);
}

async function checkedOutBase({ checkout, remote }: Forge, branch: string): Promise<string | undefined> {
  const current = await git(checkout, ["branch", "--show-current"]);
  const mayBeBase = current !== "" && current !== branch && !current.startsWith(FOLDER);
  return mayBeBase && (await remote.fetch(current)) ? current : undefined;
}

async function catchUp({ checkout, remote }: Forge, branch: string): Promise<void> {
  const pushed = await remote.fetch(branch);
  if (!pushed || (await isAncestor(checkout, pushed, `refs/heads/${branch}`))) return;
  // This only fast-forwards, and only a branch that is not checked out.
  if ((await tryGit(checkout, ["fetch", ".", `${pushed}:refs/heads/${branch}`])).ok) return;
  throw new CoppiceError("refused", `${remote.name} has commits on ${branch} that are not here. Pull them first.`);
}

async function tipOf(checkout: string, branch: string): Promise<string | undefined> {
  return (await tryGit(checkout, ["rev-parse", "--verify", "--quiet", `refs/heads/${branch}`])).stdout || undefined;
}
