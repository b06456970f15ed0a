import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import type { OutsideChange } from "./database.ts";

/** A reader sees the old text or the new, never a part. `flush` makes it survive a power cut, at a price. */
export function replaceFile(path: string, text: string | Uint8Array, { flush = true, mode = 0o666 } = {}): void {
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    // Node 20 ignores `flush` for a string. On macOS its fsync is F_FULLFSYNC, which empties the drive's cache.
    writeFileSync(temporary, typeof text === "string" ? Buffer.from(text) : text, { flush, mode });
    renameSync(temporary, path);
    if (flush) flushFolder(dirname(path));
  } catch (cause) {
    if (existsSync(temporary)) rmSync(temporary);
    throw cannotWrite(path, cause);
  }
}

/** A new name is on the disk only once its folder is. */
export function flushFolder(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some network and shared file systems cannot flush a folder.
    if (!hasCode(error, "EINVAL", "ENOTSUP", "EBADF")) throw error;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Call before replacing or deleting a file. A second link to it, in `spareFolder`, lets the change be undone
 * on a disk that has no room left to write the old text again.
 */
export function undoableChange(path: string, spareFolder: string): OutsideChange {
  if (!existsSync(path)) return { undo: () => rmSync(path, { force: true }) };
  const spare = join(spareFolder, `${randomId("undo")}.tmp`);
  try {
    linkSync(path, spare);
  } catch {
    const bytes = readFileSync(path);
    return { undo: () => replaceFile(path, bytes) };
  }
  const keep = () => rmSync(spare, { force: true });
  const undo = () => {
    renameSync(spare, path);
    // Renaming does nothing while both names are still the same file.
    keep();
  };
  return { keep, undo };
}

/** Whether `replaceFile` made this, and was killed before it could rename it. */
export function isLeftOver(name: string): boolean {
  return /^\..+\.\d+\.tmp$/.test(name);
}

/** Never overwrites. */
export function moveFile(from: string, to: string): void {
  try {
    if (existsSync(to)) throw new Error("there is a file there already");
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
  } catch (cause) {
    throw cannotWrite(to, cause);
  }
}

function cannotWrite(path: string, cause: unknown): CoppiceError {
  const message = `Cannot write ${path} (${messageOf(cause)}). Check free disk space and permissions.`;
  return new CoppiceError("storage", message, { cause });
}

const IF_PRESENT = { throwIfNoEntry: false } as const;

export interface Stamp {
  /** Differs after any later change, provided that it is `settled`. */
  value: string;
  /** False while the file system's clock may not have ticked since the last change. */
  settled: boolean;
  size: number;
  modifiedAt: number;
}

/** Undefined when there is no such file. Goes by the change time, which programs cannot set back. */
export function stampOf(path: string): Stamp | undefined {
  const stats = statSync(path, IF_PRESENT);
  if (!stats) return undefined;
  const { ctimeMs, size, mtimeMs } = stats;
  const tick = ctimeMs % 1000 === 0 ? 2000 : 20;
  return { value: stampValue(stats), settled: Date.now() - ctimeMs > tick, size, modifiedAt: mtimeMs };
}

/** Like comparing `stampOf(path)?.value`, but light enough for every file of a large backlog. */
export function hasStamp(path: string, value: string): boolean {
  const stats = statSync(path, IF_PRESENT);
  return stats !== undefined && stampValue(stats) === value;
}

function stampValue({ ctimeMs, size }: Stats): string {
  return `${Math.floor(ctimeMs)}/${size}`;
}

/** What to record for a file: a stamp that is not yet settled is not worth keeping. */
export function recordable(stamp: Stamp | undefined): string {
  return stamp?.settled ? stamp.value : "";
}

/** Removes a file or folder under `top`, and then the folders that this leaves empty. */
export function removeWithEmptyFolders(top: string, path: string): void {
  rmSync(join(top, path), { recursive: true, force: true });
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    if (!existsSync(join(top, folder))) continue;
    if (readdirSync(join(top, folder)).length > 0) return;
    rmdirSync(join(top, folder));
  }
}
