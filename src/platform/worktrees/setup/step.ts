import { readFileSync, statSync } from "node:fs";
import { decodeText } from "../../../model/text.ts";

/** Something that readies a worktree. It is done again, and what it made is removed, when a file that it depends on changes. */
export interface SetupStep {
  /** As a person would name it: usually the command. */
  name: string;
  /** Where it is done, from the top of the worktree: empty, or ending in `/`. */
  folder: string;
  /** Whether it depends on this tracked file. */
  dependsOn(path: string): boolean;
  /** The files that it installs, and folders, which end in `/`. Without them, all that appears while it runs is taken to be its own. */
  outputs?: string[];
  /** Another worktree's outputs would serve as well, so they are kept in the package cache. */
  isShared?: boolean;
  /** Fills the package cache and runs no script, given these files of the user's checkout. It may use their logins. */
  download?: {
    /** A function puts off the reading that it takes, since most runs download nothing. */
    command: string | (() => string);
    files: string[];
    /** Its cache is one worktree's, so each needs a download. */
    fillsOwnCache?: boolean;
    /** Takes the place of the step's command afterwards, if that would ask the registry again. */
    installCommand?: string;
  };
  /** A shell command, or a function that gives one if any is needed. */
  command: string | (() => Promise<string | undefined>);
}

export interface SetupPlan {
  steps: SetupStep[];
  /** Folders that go first on `PATH`, and other variables. */
  bins: string[];
  env: Record<string, string>;
}

/** What a plan is worked out from. */
export interface Site {
  /** The worktree, and the user's checkout. */
  path: string;
  root: string;
  /** The paths that git tracks in the worktree. */
  files: ReadonlySet<string>;
  /** The script that leads Python's imports from the checkout to the worktree. */
  redirect: string;
  has(program: string): boolean;
}

export const EVERYTHING = (): boolean => true;

export function stepsOnly(...steps: SetupStep[]): SetupPlan {
  return { steps, bins: [], env: {} };
}

/** Tells whether a path is one of these names in this folder. */
export function oneOfFiles(folder: string, ...names: string[]): (path: string) => boolean {
  return (path) => names.some((name) => path === folder + name);
}

/** Empty if there is no such file. A manifest that is broken is for its own tool to complain about. */
export function readManifest<T extends object>(path: string, parse: (text: string) => unknown): Partial<T> {
  try {
    return statSync(path).isFile() ? Object(parse(decodeText(readFileSync(path), path))) : {};
  } catch {
    return {};
  }
}

export const PROJECT_MANIFESTS = [
  "package.json",
  "pyproject.toml",
  "setup.py",
  "requirements.txt",
  "Gemfile",
  "composer.json",
];

export type NodeManager = "npm" | "pnpm" | "yarn" | "bun";

export const NODE_LOCKS: Record<string, NodeManager> = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "npm-shrinkwrap.json": "npm",
  "package-lock.json": "npm",
};

export function stepName({ name, folder }: SetupStep): string {
  return folder ? `${name} (in ${folder})` : name;
}
