import { linkSync, lstatSync, mkdirSync, readFileSync, readlinkSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Landing } from "../../model/run.ts";
import { fromStandardInput, QUIETLY, tryGit } from "../../platform/git/git.ts";
import { type ChangedPath, changesBetween } from "../../platform/git/plumbing.ts";
import { gitDirOf, type Repository } from "../../platform/git/repository.ts";
import type { Supervisor } from "../../platform/process/supervisor.ts";
import { removeWithEmptyFolders } from "../../platform/store/disk.ts";
import { statIn, statOf } from "../../platform/worktrees/file-stats.ts";

/** A lock made later than this after the landing began is somebody else's. */
const OWN_LOCK_MS = 10_000;
/** The file system's clock runs a tick behind ours. */
const TICK_MS = 50;

/**
 * Call before a fast-forward. Git replaces a file rather than writing into it, so a second link keeps the old one.
 * That can be put back even when the cause of the trouble is a filter that fails, or a full disk.
 */
export function backUp(supervisor: Supervisor, checkout: string, paths: string[]): void {
  for (const path of paths) {
    const backup = join(backupFolder(supervisor), path);
    try {
      mkdirSync(dirname(backup), { recursive: true });
      linkSync(join(checkout, path), backup);
    } catch {
      // As on another file system. Git can write the file again.
    }
  }
}

export function dropBackups(supervisor: Supervisor): void {
  rmSync(backupFolder(supervisor), { recursive: true, force: true });
}

/** Removes the locks of a git that was killed while it moved the target. */
export function removeLandingLocks({ commonDir }: Repository, { checkout, target, startedAt }: Landing): void {
  const gitDir = checkout && gitDirOf(checkout);
  const ofCheckout = gitDir
    ? ["index", "HEAD", "ORIG_HEAD", "reftable/tables.list"].map((name) => join(gitDir, name))
    : [];
  for (const locked of [
    join(commonDir, "refs/heads", target),
    join(commonDir, "reftable/tables.list"),
    ...ofCheckout,
  ]) {
    const age = (statOf(`${locked}.lock`)?.mtimeMs ?? Number.NaN) - startedAt;
    if (age > -TICK_MS && age < OWN_LOCK_MS) rmSync(`${locked}.lock`, { force: true });
  }
}

/** Undoes what a fast-forward that did not finish had written. A file that holds anything else is the user's, and stays. */
export async function restoreCheckout(supervisor: Supervisor, landing: Landing): Promise<void> {
  const { checkout, target, from, to } = landing;
  if (!checkout || !gitDirOf(checkout)) return;
  const head = await tryGit(checkout, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
  if (head.stdout !== `${from}\nrefs/heads/${target}`) return;

  const ours: ChangedPath[] = [];
  const absent = new Set(landing.absent);
  for (const change of await changesBetween(checkout, from, to)) {
    const isThere = statIn(checkout, change.path)?.isDirectory() === false;
    const isOurs = isThere
      ? await isOurWriting(supervisor, checkout, change.path, landing)
      : !change.isSubmodule && change.kind !== "added" && !absent.has(change.path);
    if (isOurs) ours.push(change);
  }
  if (ours.length === 0) return;

  const isNew = ({ path, kind }: ChangedPath) => kind === "added" || absent.has(path);
  for (const { path } of ours.filter(isNew)) removeWithEmptyFolders(checkout, path);
  const unsaved = ours.filter((change) => !isNew(change) && !putBack(supervisor, checkout, change.path));
  const pathsOf = (changes: ChangedPath[]) => ({ input: changes.map(({ path }) => path).join("\0") });
  await tryGit(checkout, [...QUIETLY, ...fromStandardInput("reset", "--quiet"), from], pathsOf(ours));
  if (unsaved.length > 0)
    await tryGit(checkout, ["checkout-index", "-u", "--force", "-z", "--stdin"], pathsOf(unsaved));
}

/** Whether the file was written just then, and is the new text or a start of it. */
async function isOurWriting(
  supervisor: Supervisor,
  checkout: string,
  path: string,
  { to, startedAt }: Landing,
): Promise<boolean> {
  const file = join(checkout, path);
  const stats = lstatSync(file);
  if (stats.ino === statOf(join(backupFolder(supervisor), path))?.ino || stats.mtimeMs < startedAt - TICK_MS)
    return false;
  const wanted = await tryGit(checkout, ["cat-file", "--filters", `${to}:${path}`]);
  const found = stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  if (wanted.ok) return wanted.bytes.subarray(0, found.length).equals(found);
  // The filter that wrote it has stopped working since.
  const [stored, hashed] = await Promise.all([
    tryGit(checkout, ["rev-parse", `${to}:${path}`]),
    tryGit(checkout, ["hash-object", "--", path]),
  ]);
  return stored.ok && stored.stdout === hashed.stdout;
}

function putBack(supervisor: Supervisor, checkout: string, path: string): boolean {
  const backup = join(backupFolder(supervisor), path);
  if (statOf(backup)?.isDirectory() !== false) return false;
  mkdirSync(dirname(join(checkout, path)), { recursive: true });
  renameSync(backup, join(checkout, path));
  return true;
}

function backupFolder(supervisor: Supervisor): string {
  return join(supervisor.records, "backup");
}
