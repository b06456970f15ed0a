import { PULL_REQUEST_FOLDERS } from "../../../model/delivery.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { git, tryGit } from "../../../platform/git/git.ts";
import { isAncestor } from "../../../platform/git/plumbing.ts";
import type { Remote } from "../../../platform/git/remote.ts";
import { resolveRef } from "../../../platform/git/repository.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { BranchRecord } from "../../../tracking/trackers/github/pull-requests.ts";
import { chooseBase, type Forge } from "../pull-requests/forge.ts";
import { slugOf } from "../pull-requests/wording.ts";
import { warnOfUnpushed } from "../unpushed.ts";

const MOST_PULL_REQUESTS = 1000;

export interface BranchRoute {
  branch: string;
  /** What the pull request is to be merged into. */
  base: string;
  defaultBranch: string;
}

/** Settles where the work goes, and brings the branch up to what earlier runs and reviewers have pushed. */
export async function prepareBranch(
  workspace: Workspace,
  forge: Forge,
  root: string | null,
  into: string | undefined,
): Promise<BranchRoute> {
  const { branch, record } = await chooseBranch(workspace, forge, root, into);
  const { defaultBranch, open } = record;
  if (branch === defaultBranch) {
    throw new CoppiceError("usage", `A pull request needs a branch of its own, so --into cannot be ${branch}.`);
  }
  const { remote } = forge;
  const base = open?.baseRefName ?? (await chooseBase(workspace, forge, defaultBranch, branch));
  if (open) await remote.fetch(base);
  const pushed = await remote.fetch(branch);
  const published = [remote.copyOf(base), ...(pushed ? [pushed] : [])];
  if (into === undefined) await requireOnlyOurs(workspace, branch, published);
  if (pushed) await catchUp(workspace, remote, branch, pushed);
  if (!(await tipOf(workspace, branch))) await warnOfUnpushed(workspace, ...published);
  return { branch, defaultBranch, base };
}

/** Whether all that the branch has went in with a pull request. More work on it would bring that along again. */
export async function isMerged(workspace: Workspace, branch: string, { open, ended }: BranchRecord): Promise<boolean> {
  if (open || ended?.state !== "MERGED") return false;
  const tip = await tipOf(workspace, branch);
  return tip === undefined || tip === ended.headRefOid || !(await isAncestor(workspace.root, ended.headRefOid, tip));
}

/** The same tree gets the same branch in every run and clone, until its pull request is merged or closed. */
async function chooseBranch(workspace: Workspace, { pulls }: Forge, root: string | null, into: string | undefined) {
  const name = `${PULL_REQUEST_FOLDERS.run}${slugOf(root ?? "tasks")}`;
  for (let count = 1; count <= MOST_PULL_REQUESTS; count++) {
    const branch = into ?? (count > 1 ? `${name}.${count}` : name);
    const record = await pulls.of(branch);
    const isTurnedDown = into === undefined && !record.open && record.ended?.state === "CLOSED";
    if (!isTurnedDown && !(await isMerged(workspace, branch, record))) return { branch, record };
    if (into !== undefined) break;
  }
  throw new CoppiceError("refused", `${into ?? name} has been merged. Name a new branch with --into.`);
}

/** An earlier release began the branch at the user's own commit, pushed or not. Naming a branch is asking for all of it. */
async function requireOnlyOurs(workspace: Workspace, branch: string, published: string[]): Promise<void> {
  const { checkout } = workspace.repository;
  if ((await git(checkout, ["branch", "--show-current"])) === branch) return;
  const shared = (await tryGit(checkout, ["merge-base", "HEAD", `refs/heads/${branch}`])).stdout;
  if (!shared || (await git(checkout, ["rev-list", "-1", shared, "--not", ...published, "--"])) === "") return;
  throw new CoppiceError(
    "refused",
    `${branch} has commits of yours that are not pushed. Push them first, or pass --into ${branch} to publish them with it.`,
  );
}

async function catchUp({ root }: Workspace, remote: Remote, branch: string, pushed: string): Promise<void> {
  if (await isAncestor(root, pushed, `refs/heads/${branch}`)) return;
  // This only fast-forwards, and only a branch that is not checked out.
  if ((await tryGit(root, ["fetch", ".", `${remote.copyOf(branch)}:refs/heads/${branch}`])).ok) return;
  throw new CoppiceError("refused", `${remote.name} has commits on ${branch} that are not here. Pull them first.`);
}

function tipOf({ repository }: Workspace, branch: string): Promise<string | undefined> {
  return resolveRef(repository, `refs/heads/${branch}`);
}
