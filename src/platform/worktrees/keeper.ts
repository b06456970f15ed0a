import {
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Kept } from "../../model/attempt.ts";
import { statIn, statOf } from "./file-stats.ts";

const MOST_BYTES = 10 * 1024 * 1024;
const MOST_FILES = 2000;
const MOST_NAMED = 50;
/** What tools make again by themselves. */
const CACHE =
  /(^|\/)(node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.venv|\.tox|\.gradle|\.turbo|[^/]+\.egg-info)(\/|$)|(^|\/)(\.DS_Store|\.eslintcache)$|\.(pyc|tsbuildinfo)$/;

/** Keeps what an agent made that cannot be part of its commit. Paths are from the top of the worktree. */
export class Keeper {
  readonly #worktree: string;
  readonly #kept: Kept;
  #room = { bytes: MOST_BYTES, files: MOST_FILES };

  constructor(worktree: string, folder: string) {
    this.#worktree = worktree;
    this.#kept = { folder, files: [], tooLarge: [], repositories: [] };
  }

  /** Undefined if there was nothing to keep. */
  get kept(): Kept | undefined {
    const { files, tooLarge, repositories } = this.#kept;
    return files.length + tooLarge.length + repositories.length > 0 ? this.#kept : undefined;
  }

  /** Copies the new files at or under these paths. The smallest go first, so that a build leaves room for sources. */
  keepFiles(paths: string[], isNew: (path: string, stats: Stats) => boolean): void {
    const newAt = (path: string) => ({ path, ...this.#newFilesAt(path.replace(/\/$/, ""), isNew) });
    // One large file does not cost the others in its folder their place.
    const found = paths
      .map(newAt)
      .flatMap((each) => (each.bytes > MOST_BYTES && each.files.length <= MOST_FILES ? each.files.map(newAt) : each));
    for (const { path, files, bytes } of found.sort((a, b) => a.bytes - b.bytes)) {
      if (files.length === 0) continue;
      const fits = bytes <= this.#room.bytes && files.length <= this.#room.files;
      const names = fits ? this.#kept.files : this.#kept.tooLarge;
      if (names.length < MOST_NAMED) names.push(path);
      if (!fits) continue;
      this.#room = { bytes: this.#room.bytes - bytes, files: this.#room.files - files.length };
      for (const file of files) copyFileOrLink(join(this.#worktree, file), join(this.#kept.folder, "files", file));
    }
  }

  /** Takes the `.git` out of this folder, which leaves ordinary files. */
  keepRepository(folder: string): void {
    const gitDir = join(this.#worktree, folder, ".git");
    cpSync(gitDir, join(this.#kept.folder, "repositories", folder, ".git"), {
      recursive: true,
      verbatimSymlinks: true,
      // Git's file monitor leaves a socket there, which cannot be copied.
      filter: (path) => !lstatSync(path).isSocket(),
    });
    rmSync(gitDir, { recursive: true, force: true });
    this.#kept.repositories.push(folder || ".");
  }

  /** It stops looking once there are more than can be kept. */
  #newFilesAt(top: string, isNew: (path: string, stats: Stats) => boolean): { files: string[]; bytes: number } {
    const found = { files: [] as string[], bytes: 0 };
    const paths = statIn(this.#worktree, top) ? [top] : [];
    for (const path of paths) {
      const absolute = join(this.#worktree, path);
      const stats = CACHE.test(path) ? undefined : statOf(absolute);
      if (stats?.isDirectory()) {
        const names = readdirSync(absolute);
        if (!names.includes("CACHEDIR.TAG")) for (const name of names) paths.push(`${path}/${name}`);
      } else if ((stats?.isFile() || stats?.isSymbolicLink()) && isNew(path, stats)) {
        found.bytes += stats.size;
        if (found.files.push(path) > MOST_FILES) break;
      }
    }
    return found;
  }
}

/** Puts the files that an earlier attempt's agent made back into a worktree, where nothing is in their way. */
export function restoreKeptFiles(folder: string, worktree: string): void {
  const files = join(folder, "files");
  if (existsSync(files)) fillFolder(files, worktree);
}

/** What is there already stays, and no link is followed. */
function fillFolder(from: string, to: string): void {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, place] = [join(from, entry.name), join(to, entry.name)];
    const there = statOf(place);
    if (entry.isDirectory() && (!there || there.isDirectory())) fillFolder(source, place);
    else if (!there) copyFileOrLink(source, place);
  }
}

/** On Node 24, `cpSync` refuses a link that leads nowhere. */
function copyFileOrLink(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (statOf(to)?.isDirectory()) rmSync(to, { recursive: true });
  else if (statOf(to)) unlinkSync(to);
  if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else copyFileSync(from, to);
}
