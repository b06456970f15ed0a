import { groupBy } from "../../../model/group-by.ts";
import { tryGitSync } from "../../../platform/git/git.ts";
import { objectsNamed } from "../../../platform/git/plumbing.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { readMeta, writeMeta } from "../../../platform/store/meta.ts";
import { effectsOn } from "./content.ts";
import { type LineChanges, LOCALLY, linesAddedBy, linesChangedBy, pathsChangedBy, sumOf } from "./line-changes.ts";

/** In `meta`: the files of each commit that might be reverted, so that most new commits are ruled out by their own. */
const KEPT = "changed paths";

export const MOST_SUSPECTS = 500;
const MOST = { undoable: 1000, files: 100, candidates: 20, tellingLines: 3 };
const SHORTEST_TELLING_LINE = 12;

/**
 * Finds the `suspects` that revert some of the `undoable` commits, or each other, though their messages do not say so. Gives
 * what each undoes. Both lists are newest first.
 *
 * Work that was rewritten or moved also looks missing from where it was. So a commit counts only if it takes out all that those
 * commits did, and does nothing else.
 */
export function findUnmarkedReverts(
  workspace: Workspace,
  suspects: string[],
  undoable: string[],
): Map<string, string[]> {
  const { root } = workspace;
  const found = new Map<string, string[]>();
  if (suspects.length === 0 || undoable.length === 0) return found;
  const [recent, targets] = [suspects.slice(0, MOST_SUSPECTS), undoable.slice(0, MOST.undoable)];
  const paths = pathsOf(workspace, recent, targets);
  const byFirstPath = groupBy(targets, (commit) => paths.get(commit)?.[0]);
  const places = new Map(targets.map((commit, index) => [commit, index]));
  const newestFirst = (a: string, b: string) => (places.get(a) ?? 0) - (places.get(b) ?? 0);
  const candidatesFor = (commit: string) => {
    const own = new Set(paths.get(commit));
    const within = [...own]
      .flatMap((path) => byFirstPath.get(path) ?? [])
      .filter((each) => paths.get(each)?.every((path) => own.has(path)));
    const isCovered = new Set(within.flatMap((each) => paths.get(each) ?? [])).size === own.size;
    return isCovered ? within.sort(newestFirst).slice(0, MOST.candidates) : [];
  };
  const possible = recent
    .map((commit) => ({ commit, candidates: candidatesFor(commit) }))
    .filter(({ candidates }) => candidates.length > 0);
  const changes = linesChangedBy(root, [
    ...new Set(possible.flatMap(({ commit, candidates }) => [commit, ...candidates])),
  ]);

  for (const { commit, candidates } of possible.reverse()) {
    const groups = groupsUndoneBy(commit, [...[...found.keys()].reverse(), ...candidates], changes);
    const undone = groups.find((group) => isTakenOut(root, commit, group, changes));
    if (undone) found.set(commit, undone);
  }
  return found;
}

/** A commit of very many files is given none. */
function pathsOf({ db, root }: Workspace, suspects: string[], targets: string[]): Map<string, string[]> {
  const paths = new Map(readMeta<[string, string[]][]>(db, KEPT));
  const unread = targets.filter((commit) => !paths.has(commit));
  for (const [commit, changed] of pathsChangedBy(root, [...suspects, ...unread]))
    paths.set(commit, changed.length > MOST.files ? [] : changed);
  if (unread.some((commit) => paths.has(commit)))
    db.unsynced(() =>
      writeMeta(
        db,
        KEPT,
        targets.flatMap((commit) => (paths.has(commit) ? [[commit, paths.get(commit)]] : [])),
      ),
    );
  return paths;
}

/** Each candidate that it cancels line for line, and then several that it cancels together, as `git revert -n A B` would. */
function groupsUndoneBy(commit: string, candidates: string[], changes: Map<string, LineChanges>): string[][] {
  const own = changes.get(commit);
  if (!own?.size) return [];
  const known = candidates.flatMap((each) => {
    const lines = changes.get(each);
    return lines?.size ? { commit: each, lines } : [];
  });
  const singles = known.filter(({ lines }) => lines.size === own.size && sumOf(own, lines).size === 0);

  const together: string[] = [];
  let left = own;
  const findNext = () => known.find((each) => !together.includes(each.commit) && goesAgainst(left, each.lines));
  for (let next = findNext(); next; next = findNext()) {
    together.push(next.commit);
    left = sumOf(left, next.lines);
  }
  return [...singles.map((each) => [each.commit]), ...(left.size === 0 && together.length > 1 ? [together] : [])];
}

/** Lines that the work took out may be an earlier candidate's, which do not come back. So they count only if it added none. */
function goesAgainst(revert: LineChanges, work: LineChanges): boolean {
  const added = [...work].filter(([, count]) => count > 0);
  return (added.length > 0 ? added : [...work]).every(([key, count]) => (revert.get(key) ?? 0) / count <= -1);
}

/** Counting lines says nothing of their places, or of which commit came first. Those that build on others come first in `group`. */
function isTakenOut(root: string, revert: string, group: string[], changes: Map<string, LineChanges>): boolean {
  if (!group.every((commit) => tryGitSync(root, ["merge-base", "--is-ancestor", commit, revert]).ok)) return false;
  const parents = objectsNamed(
    root,
    group.map((commit) => `${commit}^`),
  );
  const patches = group.map((commit, index) => ({ commit, parent: parents[index] ?? commit }));
  const effects = effectsOn(root, revert, patches);
  return (
    effects.at(-1) === "change" &&
    !effects.includes("nothing") &&
    !patches.some(({ commit, parent }) => hasMoved(root, changes.get(commit), parent, revert))
  );
}

/** Work that was first copied elsewhere, and then deleted, has left more of its longest lines than there were before it. */
function hasMoved(root: string, work: LineChanges = new Map(), before: string, after: string): boolean {
  const lines = linesAddedBy(work)
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_TELLING_LINE);
  const telling = lines.sort((a, b) => b.length - a.length).slice(0, MOST.tellingLines);
  const input = Buffer.from(`${telling.join("\n")}\n`, "latin1");
  const countIn = (commit: string) =>
    tryGitSync(root, ["grep", "--count", "-h", "--no-color", "-I", "--fixed-strings", "-f", "-", commit, "--"], {
      input,
      env: LOCALLY,
    })
      .stdout.split("\n")
      .reduce((sum, count) => sum + Number(count), 0);
  return telling.length > 0 && countIn(after) > countIn(before);
}
