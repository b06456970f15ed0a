import { gitSync } from "../../../platform/git/git.ts";
import { objectsNamed } from "../../../platform/git/plumbing.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { readMeta, writeMeta } from "../../../platform/store/meta.ts";
import { effectsOn, type Patch } from "./content.ts";
import type { History } from "./history.ts";

/** In `meta`. It holds until there is another revert. */
const KEPT = "reverted copies";

interface Kept {
  lastRevert: string;
  /** Null for a commit that no revert took out. */
  revertOf: Record<string, string | null>;
}

/** Each takes a few processes. */
const MOST_REVERTS = 20;

/**
 * For each of these commits, whose change the branch lacks, the revert that took a copy of it out. Such a revert names a
 * squash or a rebased commit, so only content can tell: the change is there before it, and not after.
 */
export function revertsOfCopies({ db, root }: Workspace, { reverts }: History, commits: string[]): Kept["revertOf"] {
  const lastRevert = reverts[0]?.commit;
  if (!lastRevert || commits.length === 0) return {};
  const kept = readMeta<Kept>(db, KEPT);
  const revertOf = kept?.lastRevert === lastRevert ? kept.revertOf : {};
  const fresh = commits.filter((commit) => !(commit in revertOf));
  if (fresh.length === 0) return revertOf;

  for (const commit of fresh) revertOf[commit] = null;
  const patches = datedPatches(root, fresh);
  const recent = reverts.slice(0, MOST_REVERTS);
  const parents = objectsNamed(
    root,
    recent.map(({ commit }) => `${commit}^`),
  );
  for (const [index, revert] of recent.entries()) {
    const before = parents[index];
    if (!before) continue;
    const older = patches.filter(({ commit, at }) => at <= revert.at && !revertOf[commit]);
    const effectsBefore = effectsOn(root, before, older);
    const there = older.filter((_, each) => effectsBefore[each] === "nothing");
    const effectsAfter = effectsOn(root, revert.commit, there);
    for (const { commit } of there.filter((_, each) => effectsAfter[each] !== "nothing"))
      revertOf[commit] = revert.commit;
  }
  db.unsynced(() => writeMeta(db, KEPT, { lastRevert, revertOf }));
  return revertOf;
}

function datedPatches(root: string, commits: string[]): (Patch & { at: number })[] {
  const args = ["rev-list", "--no-walk", "--no-commit-header", "--format=%at %H %P", "--stdin"];
  return gitSync(root, args, { input: `${commits.join("\n")}\n` })
    .split("\n")
    .flatMap((line) => {
      const [seconds, commit, parent] = line.split(" ");
      return commit && parent ? { commit, parent, at: 1000 * Number(seconds) } : [];
    });
}
