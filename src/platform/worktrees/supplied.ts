import { cpSync, existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { splitNul, tryGit } from "../git/git.ts";

import { isBehindLink } from "./file-stats.ts";

/** What is in a worktree to make the project work, and so is no part of an agent's work. Paths are from its top. */
export interface Supplied {
  /** Files from the user's checkout. */
  copied: string[];
  /** What `setup` made: files, and ignored folders, which end in `/`. */
  made: string[];
}

/** The files in the user's checkout that the `copy` setting names. One that git tracks is as each commit has it. */
export async function filesToCopy(root: string, pattern: string): Promise<string[]> {
  const pathspecs = [`:(literal)${pattern}`, `:(glob)${pattern}`, `:(glob)${pattern}/**`];
  const list = async (flag: string) =>
    splitNul((await tryGit(root, ["ls-files", "-z", flag, "--", ...pathspecs])).stdout);
  const [untracked, tracked] = await Promise.all([list("--others"), list("--cached")]);
  // Git does not look behind a link, or into another repository.
  const paths = untracked.length + tracked.length > 0 ? untracked : [pattern];
  return paths.flatMap((path) => filesUnder(root, path.replace(/\/$/, "")));
}

/** Copies those that are not there yet, and returns them. */
export function copyFiles(from: string, to: string, files: string[]): string[] {
  const absent = files.filter(
    (path) =>
      existsSync(join(from, path)) && !isBehindLink(to, path) && !lstatSync(join(to, path), { throwIfNoEntry: false }),
  );
  for (const path of absent) cpSync(join(from, path), join(to, path), { dereference: true });
  return absent;
}

/** Tells whether a path is among these, or in a folder that is. There may be thousands of each. */
export function among(paths: string[]): (path: string) => boolean {
  const known = new Set(paths);
  return (path) =>
    known.has(path) || [...path.matchAll(/\//g)].some(({ index }) => known.has(path.slice(0, index + 1)));
}

function filesUnder(root: string, path: string): string[] {
  const isFile = (file: string) => statSync(join(root, file), { throwIfNoEntry: false })?.isFile();
  if (isFile(path) !== false) return isFile(path) ? [path] : [];
  if (!statSync(join(root, path)).isDirectory()) return [];
  const names = readdirSync(join(root, path), { recursive: true, encoding: "utf8" });
  return names.map((name) => `${path}/${name}`).filter((file) => isFile(file));
}
