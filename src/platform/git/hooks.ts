import { accessSync, constants, existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../model/text.ts";
import { git, tryGit } from "./git.ts";

const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

export interface Hooks {
  /** The user's own: a relative path such as husky's names files that no worktree has, or that an agent wrote. */
  folder: string;
  /** Those that a commit runs. */
  names: string[];
  /** What they are made of, for the sandbox to show. */
  files: string[];
}

export async function readHooks(root: string): Promise<Hooks> {
  const [folder, configured] = await Promise.all([
    git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]),
    tryGit(root, ["config", "--get-regexp", String.raw`^hook\..*\.event$`]),
  ]);
  // Husky has a stub for every hook, and each runs the script of that name in the folder above, if there is one.
  const isStub = (name: string) => basename(folder) === "_" && !existsSync(join(folder, "..", name));
  const isActive = (name: string) =>
    (isExecutable(join(folder, name)) && !isStub(name)) || configured.stdout.split(/\s/).includes(name);
  const names = COMMIT_HOOKS.filter(isActive);
  const top = basename(folder) === "_" ? dirname(folder) : folder;
  // A hook may be a link to a script elsewhere. One that is at the top of the checkout must not open all of it.
  const files = [...(isWithin(root, [top]) ? [] : [top]), ...names.map((name) => join(folder, name))];
  return { folder, names, files };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
