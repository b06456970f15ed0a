import type { Attempt } from "../../model/attempt.ts";
import { git, splitNul, tryGit } from "../git/git.ts";
import { QUIETLY, type Worktree } from "./worktree.ts";

const SUBJECT = "Unlanded work";

/** The markers that `carryOver` can leave, as against any that a project's own files show. */
const OUR_MARKERS = `^(<{7} HEAD$|>{7} [0-9a-f]+ \\(${SUBJECT})`;

export interface Saved {
  work?: Work;
  leftOut: string[];
}

/**
 * Keeps whatever is in the worktree as one commit on `base`, at `branch`. It goes by the files alone,
 * so it does not matter whether the agent committed, switched branch or was killed half-way.
 */
export async function saveWork(
  worktree: Worktree,
  { base, branch, protect }: { base: string; branch: string; protect: string[] },
): Promise<Saved> {
  worktree.removeLeftovers();
  await worktree.git(["add", "--all"]);
  const writeTree = () => worktree.git(["write-tree"]);
  const [changes, wholeTree] = await Promise.all([
    worktree.git(["diff-index", "--cached", "-z", "--name-status", base]),
    writeTree(),
  ]);
  const entries = [...changes.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, path = ""]) => ({
    added: status === "A",
    path,
  }));

  const leftOut = entries.map(({ path }) => path).filter((path) => isWithin(path, protect));
  const furnished = entries
    .filter(({ added, path }) => added && isWithin(path, worktree.furnishings))
    .map(({ path }) => path);
  const dropped = new Set([...leftOut, ...furnished]);
  const paths = entries.map(({ path }) => path).filter((path) => !dropped.has(path));
  const keep = (commit: string) => worktree.git(["update-ref", `refs/heads/${branch}`, commit]);
  if (paths.length === 0) return keep(base).then(() => ({ leftOut }));

  if (dropped.size > 0)
    await worktree.git([...fromStandardInput("reset", "--quiet"), base], { input: [...dropped].join("\0") });
  const commit = await commitTree(worktree.path, dropped.size > 0 ? await writeTree() : wholeTree, base);
  await keep(commit);
  return { work: { commit, paths }, leftOut };
}

/** The work that an attempt's branch holds now, as one commit on its base: a person may have added to it. */
export async function workOnBranch(
  root: string,
  { base, branch }: Pick<Attempt, "base" | "branch">,
): Promise<{ tip: string; commit: string } | undefined> {
  if (base === undefined || branch === undefined) return undefined;
  const { ok, stdout } = await tryGit(root, ["rev-list", "--parents", "-1", `refs/heads/${branch}`, "--"]);
  const [tip, ...parents] = stdout.split(" ");
  if (!ok || !tip || tip === base) return undefined;
  return { tip, commit: parents.join() === base ? tip : await commitTree(root, `${tip}^{tree}`, base) };
}

export interface Carried {
  /** Files with conflict markers for the agent to resolve. */
  conflicts: string[];
  /** Files whose markers the last attempt did not resolve. They are as the target has them, for a fresh start. */
  startedOver: string[];
}

/** Puts earlier work into the worktree as uncommitted changes. */
export async function carryOver(worktree: Worktree, commit: string): Promise<Carried> {
  const startedOver = await unresolvedIn(worktree.path, commit);
  const picked = await tryGit(worktree.path, [...QUIETLY, "cherry-pick", "--no-commit", commit]);
  const unmerged = picked.ok ? [] : await unmergedPaths(worktree);
  if (!picked.ok && unmerged.length === 0)
    throw new Error(`Cannot apply the earlier work, ${commit}: ${picked.stderr}`);
  await worktree.git(["reset", "--quiet"]);
  for (const path of startedOver)
    await tryGit(worktree.path, [...QUIETLY, "--literal-pathspecs", "checkout", "--", path]);
  return { conflicts: unmerged.filter((path) => !startedOver.includes(path)), startedOver };
}

/** The files to which this work adds our conflict markers. */
export async function unresolvedIn(cwd: string, commit: string): Promise<string[]> {
  return splitNul(await git(cwd, ["diff-tree", "-r", "-z", "--name-only", `-G${OUR_MARKERS}`, `${commit}^`, commit]));
}

export async function unmergedPaths(worktree: Worktree): Promise<string[]> {
  return splitNul(await worktree.git(["diff", "-z", "--name-only", "--diff-filter=U"]));
}

export function isWithin(path: string, parents: string[]): boolean {
  return parents.some((parent) => `${path}/`.startsWith(parent.endsWith("/") ? parent : `${parent}/`));
}

/** A git command that takes its paths, literally, from standard input with a NUL between each. */
export function fromStandardInput(...command: string[]): string[] {
  return ["--literal-pathspecs", ...command, "--pathspec-from-file=-", "--pathspec-file-nul"];
}

function commitTree(cwd: string, tree: string, parent: string): Promise<string> {
  return git(cwd, ["commit-tree", "-p", parent, "-m", SUBJECT, tree]);
}

/** An agent's work, kept as one commit on the job's base. No hook has seen it yet. */
export interface Work {
  commit: string;
  paths: string[];
}
