import { dirname } from "node:path";
import { LIMITS } from "../../../model/limits.ts";
import type { Merge } from "../../../model/merge.ts";
import { isInstalled } from "../../../platform/process/installed.ts";
import type { Checkout } from "../../../platform/worktrees/checkout.ts";
import {
  driversOf,
  type NewFile,
  type Overlap,
  readBlobs,
  stageFiles,
  takeFile,
} from "../../../platform/worktrees/overlaps.ts";
import type { Worktree } from "../../../platform/worktrees/worktree.ts";
import type { Applied } from "./apply-work.ts";
import { formatOf } from "./formats/readers.ts";
import { mapVersions, type Versions } from "./hunks.ts";
import { isLockFile, keepsPins, lockToolOf, startingLock } from "./lock-files.ts";
import { mergeFile, namesDoubledIn } from "./merge-file.ts";
import { doubledLines } from "./soundness.ts";

interface Contents {
  path: string;
  mode: string;
  versions: Versions<Buffer>;
  /** Git's own merge. Absent if it met a conflict. */
  merge: Buffer | undefined;
}

/** What git's own merge has put in twice. */
interface Doubling {
  things: string[];
  /** It is better merged again, but not worth an agent's turn. */
  isHarmless?: boolean | undefined;
}

/** Goes through the files that both the target and the work have changed, and stages those that it can merge. */
export async function settleOverlaps(worktree: Worktree, overlaps: Overlap[], signal: AbortSignal): Promise<Applied> {
  const { checkout } = worktree;
  const read = await contentsOf(checkout, overlaps.filter(isWorthReading));
  const suspect: (Contents & Doubling)[] = [];
  for (const file of read) {
    const doubling = await doublingIn(file);
    if (!file.merge || doubling.things.length > 0) suspect.push({ ...file, ...doubling });
  }
  const drivers =
    suspect.length > 0
      ? await driversOf(
          checkout,
          suspect.map(({ path }) => path),
        )
      : [];
  const ours = suspect.filter((_, index) => drivers[index] === "text");

  const files: NewFile[] = [];
  for (const file of ours) {
    const format = readableFormatOf(file);
    const bytes = format && (await mergeFile(format.read, file.versions));
    if (bytes) files.push({ ...file, bytes });
  }
  await stageFiles(checkout, files);
  const merged: Merge[] = files.map(({ path }) => ({ path }));
  // A lock file's tool reads the manifests, so those come first.
  for (const file of ours.filter(({ path }) => isLockFile(path))) {
    const tool = await regenerate(worktree, file, signal);
    if (tool) merged.push({ path: file.path, tool });
  }

  const isLeft = ({ path }: { path: string }) => !merged.some((each) => each.path === path);
  return {
    conflicts: overlaps.filter((overlap) => !overlap.merge && isLeft(overlap)).map(({ path }) => path),
    doubled: ours
      .filter((file) => file.merge && !file.isHarmless && isLeft(file))
      .map(({ path, things }) => ({ path, things })),
    merged,
  };
}

function isWorthReading({ path, merge }: Overlap): boolean {
  return isLockFile(path) ? !merge : formatOf(path) !== undefined;
}

async function contentsOf(checkout: Checkout, overlaps: Overlap[]): Promise<Contents[]> {
  const ids = overlaps.flatMap(({ blobs, merge }) =>
    [blobs?.base, blobs?.ours, blobs?.theirs, merge].flatMap((id) => id ?? []),
  );
  const read = ids.length > 0 ? await readBlobs(checkout, ids) : undefined;
  return overlaps.flatMap(({ path, blobs, merge }) => {
    const [base, ours, theirs, merged] = [blobs?.base, blobs?.ours, blobs?.theirs, merge].map((id) =>
      read?.get(id ?? ""),
    );
    return blobs && ours && theirs ? { path, mode: blobs.mode, versions: { base, ours, theirs }, merge: merged } : [];
  });
}

async function doublingIn(file: Contents): Promise<Doubling> {
  const { merge, versions } = file;
  const format = readableFormatOf(file);
  if (!merge || !format) return { things: [] };
  const lines = format.isProse ? doubledLines(`${merge}`, mapVersions(versions, String)) : [];
  if (lines.length > 0) return { things: lines };
  return { things: await namesDoubledIn(format.read, merge, versions), isHarmless: format.isProse };
}

function readableFormatOf({ path, versions: { ours, theirs } }: Contents): ReturnType<typeof formatOf> {
  return isLockFile(path) || Math.max(ours.length, theirs.length) > LIMITS.parsedSourceBytes
    ? undefined
    : formatOf(path);
}

/** Returns the tool's name if it has made the lock file. Otherwise the file has its markers again. */
async function regenerate(worktree: Worktree, file: Contents, signal: AbortSignal): Promise<string | undefined> {
  const { checkout } = worktree;
  const { path, versions } = file;
  const tool = lockToolOf(path, `${versions.ours}`, (program) => isInstalled(program, worktree.env));
  const marked = await takeFile(checkout, path);
  await stageFiles(checkout, [{ ...file, bytes: await startingLock(tool, versions) }]);
  const { status } = await worktree.run({ command: tool.command, folder: dirname(path), signal });
  if (status === 0 && keepsPins(tool, await takeFile(checkout, path), versions)) return tool.name;
  await stageFiles(checkout, [{ ...file, bytes: marked }]);
  return undefined;
}
