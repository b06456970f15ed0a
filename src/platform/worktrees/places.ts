import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { trustedGitDirOf } from "../git/trusted-git-dir.ts";
import type { Place } from "../sandbox/place.ts";
import { Checkout } from "./checkout.ts";

/** Beside a worktree: the script that leads Python's imports into it, and the virtual environments and caches that have no place in it. */
export function besideWorktree(path: string): { python: string; environments: string; ownCache: string } {
  return { python: `${path}.python`, environments: `${path}.venvs`, ownCache: `${path}.cache` };
}

/** What the sandbox gives a program in one of Coppice's worktrees. Undefined if the folder is not one. */
export function worktreePlace(folder: string, cache: Place["cache"]): Place | undefined {
  const gitDir = trustedGitDirOf(folder);
  return gitDir === undefined ? undefined : placeOf(new Checkout(folder, dirname(gitDir)), cache);
}

export function placeOf(checkout: Checkout, cache: Place["cache"]): Place {
  const { python, environments, ownCache } = besideWorktree(checkout.path);
  const borrowed = checkout
    .all()
    .flatMap(({ source }) => [
      ...objectStores(join(source, "objects")),
      ...["lfs/objects", "git-crypt"].map((name) => join(source, name)),
    ]);
  return {
    folder: checkout.path,
    writable: [checkout.path, environments],
    readable: [python, ...borrowed],
    readOnly: [],
    cache,
    ownCache,
  };
}

/** With those that it borrows from in turn, as a clone made with `--reference` does. */
export function objectStores(first: string): string[] {
  const stores = new Set([first]);
  for (const store of stores) {
    const list = join(store, "info/alternates");
    const lines = existsSync(list) ? readFileSync(list, "utf8").split("\n").filter(Boolean) : [];
    for (const line of lines) stores.add(resolve(store, line));
  }
  return [...stores];
}
