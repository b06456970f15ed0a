import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { git, gitSync, tryGit } from "./git.ts";

export interface Repository {
  /** The top of the working tree that the command was run in. */
  checkout: string;
  /** That working tree's own git directory. */
  gitDir: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
}

export interface Worktree {
  path: string;
  /** The full ref name; null when detached. */
  branch: string | null;
  bare: boolean;
}

/** Follows git's own pointer files rather than starting git, which would cost every command a fifth of its time. */
export function findRepository(from: string): Repository {
  if (!existsSync(from)) throw new CoppiceError("not_found", `There is no folder ${from}. Check the path.`);
  for (let checkout = realpathSync.native(from); ; checkout = dirname(checkout)) {
    const gitDir = gitDirOf(checkout);
    if (gitDir) {
      const pointer = join(gitDir, "commondir");
      const commonDir = existsSync(pointer) ? resolve(gitDir, readFileSync(pointer, "utf8").trim()) : gitDir;
      return { checkout, gitDir, commonDir };
    }
    if (checkout === dirname(checkout)) {
      throw new CoppiceError("not_a_repository", `${from} is not in a git repository. Run "git init" there first.`);
    }
  }
}

/** The git directory of the working tree whose top is `checkout`, if it is one. */
export function gitDirOf(checkout: string): string | undefined {
  const dotGit = join(checkout, ".git");
  if (!existsSync(dotGit)) return undefined;
  const gitDir = statSync(dotGit).isDirectory()
    ? dotGit
    : resolve(checkout, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim());
  return existsSync(join(gitDir, "HEAD")) ? gitDir : undefined;
}

/** The commit that a full ref name points at. A ref that has moved lately has a file, which spares starting git. */
export async function resolveRef({ checkout, commonDir }: Repository, ref: string): Promise<string | undefined> {
  const [loose] = /^[0-9a-f]{40,}$/m.exec(readIfThere(join(commonDir, ref))) ?? [];
  return loose ?? ((await tryGit(checkout, ["rev-parse", "--verify", "--quiet", ref])).stdout || undefined);
}

function readIfThere(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

const LIST_WORKTREES = ["worktree", "list", "--porcelain", "-z"];

/** The main checkout comes first. */
export function listWorktrees(cwd: string): Worktree[] {
  return parseWorktrees(gitSync(cwd, LIST_WORKTREES));
}

export async function listWorktreesAsync(cwd: string): Promise<Worktree[]> {
  return parseWorktrees(await git(cwd, LIST_WORKTREES));
}

function parseWorktrees(output: string): Worktree[] {
  const records = output.split("\0\0").filter(Boolean);
  return records.map((record) => {
    const lines = record.split("\0");
    const value = (key: string) => lines.find((line) => line.startsWith(`${key} `))?.slice(key.length + 1);
    return { path: value("worktree") ?? "", branch: value("branch") ?? null, bare: lines.includes("bare") };
  });
}
