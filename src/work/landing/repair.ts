import { lstatSync, readFileSync, readlinkSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Landing } from "../../model/attempt.ts";
import { git, splitNul, tryGit } from "../../platform/git/git.ts";
import { findRepository, gitDirOf } from "../../platform/git/repository.ts";
import { endGroup, isAlive } from "../../platform/process/processes.ts";
import { fromStandardInput } from "../../platform/worktrees/saved-work.ts";
import { QUIETLY } from "../../platform/worktrees/worktree.ts";

const SURVIVOR_WAIT_MS = 60_000;

/** A lock made later than this after the landing began is somebody else's. */
const OWN_LOCK_MS = 10_000;

/**
 * Clears up after a fast-forward that may have been killed: the locks that it took, and the files that it had begun
 * to write. A file that holds anything else is the user's, and stays.
 */
export async function repairLanding(root: string, landing: Landing): Promise<void> {
  const { checkout, process: merge, target, from } = landing;
  if (merge) {
    for (const deadline = Date.now() + SURVIVOR_WAIT_MS; isAlive(merge) && Date.now() < deadline; ) await sleep(25);
    await endGroup(merge);
  }
  removeOwnLock(join(findRepository(root).commonDir, "refs/heads", `${target}.lock`), landing);
  const gitDir = checkout && gitDirOf(checkout);
  if (!checkout || !gitDir) return;

  for (const name of ["index", "HEAD", "ORIG_HEAD"]) removeOwnLock(join(gitDir, `${name}.lock`), landing);
  const head = await tryGit(checkout, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
  if (head.stdout === `${from}\nrefs/heads/${target}`) await restorePaths(checkout, landing);
}

function removeOwnLock(path: string, { startedAt }: Pick<Landing, "startedAt">): void {
  const age = (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN) - startedAt;
  // The file system's clock runs a tick behind ours.
  if (age > -50 && age < OWN_LOCK_MS) rmSync(path, { force: true });
}

async function restorePaths(checkout: string, { from, to, startedAt }: Landing): Promise<void> {
  const diff = async (...flags: string[]) =>
    splitNul(await git(checkout, ["diff-tree", "-r", "-z", "--name-only", ...flags, from, to]));
  const added = new Set(await diff("--diff-filter=A"));
  const ours: string[] = [];
  for (const path of await diff()) {
    if (await isOurWriting(checkout, path, to, startedAt)) ours.push(path);
  }
  if (ours.length === 0) return;

  await git(checkout, [...QUIETLY, ...fromStandardInput("reset", "--quiet"), from], { input: ours.join("\0") });
  for (const path of ours) if (added.has(path)) rmSync(join(checkout, path), { force: true });
  const existing = ours.filter((path) => !added.has(path));
  if (existing.length > 0)
    await git(checkout, ["checkout-index", "--force", "-u", "-z", "--stdin"], { input: existing.join("\0") });
}

/** Git removes a file, then writes the new one: so it is absent, or was written just then and is a start of the new text. */
async function isOurWriting(checkout: string, path: string, to: string, startedAt: number): Promise<boolean> {
  const file = join(checkout, path);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return true;
  if (stats.isDirectory() || stats.mtimeMs < startedAt - 50) return false;
  const wanted = await tryGit(checkout, ["cat-file", "--filters", `${to}:${path}`]);
  const found = stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  return wanted.ok && wanted.bytes.subarray(0, found.length).equals(found);
}
