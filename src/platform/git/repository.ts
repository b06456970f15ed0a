import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { tryGit } from "./git.ts";
import { trustedGitDirOf } from "./trusted-git-dir.ts";

export interface Repository {
  /** The top of the working tree that the command was run in. */
  checkout: string;
  /** That working tree's own git directory. */
  gitDir: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
}

/** Follows git's own pointer files rather than starting git, which would cost every command a fifth of its time. */
export function findRepository(from: string): Repository {
  if (!existsSync(from)) throw new CoppiceError("not_found", `There is no folder ${from}. Check the path.`);
  for (let checkout = realpathSync.native(from); ; checkout = dirname(checkout)) {
    const gitDir = trustedGitDirOf(checkout) ?? gitDirOf(checkout);
    if (gitDir) return { checkout, gitDir, commonDir: commonDirOf(gitDir) };
    if (checkout === dirname(checkout)) {
      throw new CoppiceError("not_a_repository", `${from} is not in a git repository. Run "git init" there first.`);
    }
  }
}

export function commonDirOf(gitDir: string): string {
  const pointer = join(gitDir, "commondir");
  return existsSync(pointer) ? resolve(gitDir, readFileSync(pointer, "utf8").trim()) : gitDir;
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

export function readIfThere(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
