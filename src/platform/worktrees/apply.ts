import { CoppiceError } from "../../model/errors.ts";
import { fromStandardInput } from "../git/git.ts";
import type { Checkout } from "./checkout.ts";
import type { Overlap } from "./overlaps.ts";
import type { Worktree } from "./worktree.ts";

const CHANGE = /:\d+ (\d+) (\w+) (\w+) M\0([^\0]+)\0/g;
const STAGE = /(\d+) (\w+) (\d)\t([^\0]+)\0/g;
const PLAIN_FILE = /^100/;

/**
 * Stages a commit's changes on top of what is checked out, and returns the files that both have changed. Those in
 * conflict have the usual markers, and are not staged.
 */
export async function applyCommit(worktree: Worktree, commit: string): Promise<Overlap[]> {
  const { checkout } = worktree;
  const picked = await worktree.merge(["-c", "merge.verbosity=2", "cherry-pick", "--no-commit", commit]);
  // It says something of each file that both have changed.
  if (picked.ok && picked.stdout === "") return [];
  const [conflicts, merged] = await Promise.all([
    picked.ok ? [] : conflictsIn(checkout),
    mergedByGit(checkout, commit),
  ]);
  if (!picked.ok && conflicts.length === 0) throw new CoppiceError("git", `Cannot apply ${commit}: ${picked.stderr}`);
  if (conflicts.length === 0) return merged;

  await checkout.git(fromStandardInput("reset", "--quiet"), { input: conflicts.map(({ path }) => path).join("\0") });
  return [...conflicts, ...merged];
}

async function conflictsIn(checkout: Checkout): Promise<Overlap[]> {
  const stages = new Map<string, { mode: string; id: string }[]>();
  for (const [, mode = "", id = "", stage, path = ""] of (
    await checkout.git(["ls-files", "-z", "--unmerged"])
  ).matchAll(STAGE))
    stages.set(path, Object.assign(stages.get(path) ?? [], { [Number(stage)]: { mode, id } }));

  return [...stages].map(([path, [, base, ours, theirs]]) => {
    const areFiles = ours && theirs && [base ?? ours, ours, theirs].every(({ mode }) => PLAIN_FILE.test(mode));
    if (!areFiles || (!base && ours.mode !== theirs.mode)) return { path };
    const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
    return { path, blobs: { mode, base: base?.id, ours: ours.id, theirs: theirs.id } };
  });
}

/** The files that are staged as neither side has them. */
async function mergedByGit(checkout: Checkout, commit: string): Promise<Overlap[]> {
  const [own, staged] = await Promise.all([
    checkout.git(["diff-tree", "-r", "-z", "--no-renames", `${commit}^`, commit]),
    checkout.git(["diff-index", "--cached", "-z", "--no-renames", "HEAD"]),
  ]);
  const changes = new Map([...own.matchAll(CHANGE)].map(([, , base, theirs, path]) => [path, { base, theirs }]));
  return [...staged.matchAll(CHANGE)].flatMap(([, mode = "", ours = "", merge, path = ""]) => {
    const { base, theirs } = changes.get(path) ?? {};
    const isMerge = theirs !== undefined && theirs !== merge && PLAIN_FILE.test(mode);
    return isMerge ? { path, merge, blobs: { mode, base, ours, theirs } } : [];
  });
}
