import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Absence } from "../../../model/absence.ts";
import { ancestorsOf, type Links } from "../../../model/graph/links.ts";
import { type BranchTip, isTrunk } from "../../../platform/git/branch.ts";
import { gitSync, tryGitSync } from "../../../platform/git/git.ts";
import { objectsNamed } from "../../../platform/git/plumbing.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { LandedWork } from "../../../platform/store/absences.ts";
import { readMeta, writeMeta } from "../../../platform/store/meta.ts";
import { type Effect, effectsOn, type Patch } from "./content.ts";
import type { History, TaskCommit } from "./history.ts";
import { revertsOfCopies } from "./reverted-copies.ts";

/** Work that was found on a branch by its content. It is still there after any commits but a revert. */
interface Found {
  tip: string;
  lastRevert: string | undefined;
  commits: string[];
}

/** The commits that a branch lacks, each with its first parent. */
type Lacking = Map<string, string | undefined>;

const MOST_EARLIER_TIPS = 200;

/**
 * Which of this work is not on the branch, by task. A trailer or ancestry shows that it is. With neither, it is absent
 * only if it would apply cleanly and change something. Where that cannot be told, it counts as there.
 */
export function findAbsences(
  workspace: Workspace,
  branch: BranchTip,
  history: History,
  work: LandedWork[],
): Map<string, Absence> {
  const { root } = workspace;
  const absences = new Map<string, Absence>();
  const unclear: LandedWork[] = [];
  const suspects = new Map<string, string>();
  for (const each of work.filter(({ commit }) => /^[0-9a-f]{40,64}$/.test(commit))) {
    const { task } = each;
    const landing = landingOf(root, history, each);
    const by = landing ? landing.revertedBy : history.revertOf(each.commit);
    const suspect = landing && (landing.doubtedBy ?? history.revertOf(each.commit));
    if (by) absences.set(task, { task, reason: "reverted", branch: each.branch, by });
    else if (!landing) unclear.push(each);
    else if (suspect) {
      suspects.set(task, suspect);
      // A squash may hold both the work and its revert.
      unclear.push(suspect === landing.commit ? each : { ...each, commit: landing.commit });
    }
  }
  if (unclear.length === 0) return absences;

  const known = new Set(
    objectsNamed(
      root,
      unclear.map(({ commit }) => `${commit}^{commit}`),
    ),
  );
  const fetched = unclear.filter(({ commit }) => known.has(commit));
  const lacking = lackedBy(root, [branch.tip], fetched);
  const doubted = fetched.filter(({ task, commit }) => suspects.has(task) || lacking.has(commit));
  const missing = missingByContent(workspace, branch, history, doubted, lacking);
  const unexplained = missing.filter(({ task }) => !suspects.has(task));
  const reasons = reasonsFor(root, branch, unexplained);
  const revertOf = revertsOfCopies(
    workspace,
    history,
    unexplained.map(({ commit }) => commit),
  );
  for (const { task, branch, commit } of missing) {
    const by = suspects.get(task) ?? revertOf[commit] ?? undefined;
    absences.set(task, { task, reason: by ? "reverted" : (reasons.get(task) ?? "elsewhere"), branch, by });
  }
  for (const { task, branch } of yetToPull(
    workspace,
    unclear.filter(({ task, commit }) => !known.has(commit) && !suspects.has(task)),
  ))
    absences.set(task, { task, reason: "unpulled", branch });
  return absences;
}

/** The same, with each project or parent above a task whose work is absent. */
export function withAncestors(absences: Map<string, Absence>, links: Pick<Links, "parentOf">): Map<string, Absence> {
  const all = new Map(absences);
  for (const [id, absence] of absences)
    for (const above of ancestorsOf(links, id)) if (!all.has(above)) all.set(above, absence);
  return all;
}

/** Whether somebody took the work out. A revert on a side branch may be only an experiment. */
export function isTakenBack(root: string, { name }: BranchTip, { reason, branch }: Absence): boolean {
  return (
    reason === "dropped" || (reason === "reverted" && name !== undefined && (name === branch || isTrunk(root, name)))
  );
}

/** Work that was done again after a revert may have lost its trailer, which leaves only that of the first landing. */
function landingOf(root: string, history: History, { task, commit }: LandedWork): TaskCommit | undefined {
  const landing = history.landings.get(task);
  const revert = landing?.commit === commit ? undefined : (landing?.revertedBy ?? landing?.doubtedBy);
  const isRedone = revert && revert !== commit && tryGitSync(root, ["merge-base", "--is-ancestor", revert, commit]).ok;
  return isRedone ? undefined : landing;
}

function lackedBy(root: string, tips: string[], work: LandedWork[]): Lacking {
  if (work.length === 0) return new Map();
  const input = [...work.map(({ commit }) => commit), ...tips.map((tip) => `^${tip}`), ""].join("\n");
  const lines = gitSync(root, ["rev-list", "--parents", "--stdin"], { input }).split("\n");
  return new Map(
    lines.map((line) => line.split(" ", 2) as [string, string?]).map(([commit, parent]) => [commit, parent]),
  );
}

function missingByContent(
  { db, root }: Workspace,
  { tip }: BranchTip,
  { lastRevert }: History,
  work: LandedWork[],
  lacking: Lacking,
): LandedWork[] {
  if (work.length === 0) return [];
  const earlier = readMeta<Found>(db, "found by content");
  const holds =
    earlier &&
    earlier.lastRevert === lastRevert &&
    tryGitSync(root, ["merge-base", "--is-ancestor", earlier.tip, tip]).ok;
  const found = new Set(holds ? earlier.commits : []);
  const commits = [...new Set(work.map(({ commit }) => commit))].filter((commit) => !found.has(commit));
  const parents = objectsNamed(
    root,
    commits.map((commit) => `${commit}^`),
  );
  const own = commits.flatMap((commit, index) => (parents[index] ? { commit, parent: parents[index] } : []));
  const effects = effectsOn(root, tip, own);
  // One that builds on other work which is absent conflicts by itself, so it is tried with all that led up to it.
  const whole = own
    .filter((_, index) => effects[index] === "conflict")
    .flatMap(({ commit, parent }) => (lacking.has(parent) ? { commit, parent: forkOf(parent, lacking) } : []));
  const changing = (patches: Patch[], judged: Effect[]) =>
    patches.flatMap(({ commit }, index) => (judged[index] === "change" ? commit : []));
  const missing = new Set([...changing(own, effects), ...changing(whole, effectsOn(root, tip, whole))]);

  for (const commit of commits) if (!missing.has(commit)) found.add(commit);
  db.unsynced(() => writeMeta(db, "found by content", { tip, lastRevert, commits: [...found] }));
  return work.filter(({ commit }) => missing.has(commit));
}

/** The nearest ancestor that the branch has, or else the first commit of all. */
function forkOf(commit: string, lacking: Lacking): string {
  let at = commit;
  for (let parent = lacking.get(at); parent; parent = lacking.get(at)) at = parent;
  return at;
}

/** Of work that is missing from the very branch that it landed on, only what was once there has been dropped. */
function reasonsFor(root: string, { name, ref }: BranchTip, missing: LandedWork[]): Map<string, Absence["reason"]> {
  const reasons = new Map<string, Absence["reason"]>(missing.map(({ task }) => [task, "elsewhere"]));
  const own = missing.filter(({ branch }) => branch === name);
  if (own.length === 0) return reasons;
  const list = (...args: string[]) => tryGitSync(root, args).stdout.split("\n").filter(Boolean);
  const isRemote = ref.startsWith("refs/remotes/");
  const copies = list(
    "for-each-ref",
    "--format=%(objectname)",
    isRemote ? `refs/heads/${name}` : `refs/remotes/*/${name}`,
  );
  const inNoCopy = lackedBy(root, copies, own);
  const neverHere = lackedBy(root, list("rev-list", "--walk-reflogs", `-${MOST_EARLIER_TIPS}`, ref, "--"), own);
  for (const { task, commit } of own) {
    const isDropped = inNoCopy.has(commit) && (!neverHere.has(commit) || (copies.length === 0 && !isRemote));
    reasons.set(task, isDropped ? "dropped" : isRemote ? "unpushed" : "unpulled");
  }
  return reasons;
}

/** Of work whose commit is unknown here. In a shallow clone it may be old, and on a branch that is gone it may be squashed. */
function yetToPull({ root, repository }: Workspace, unknown: LandedWork[]): LandedWork[] {
  if (unknown.length === 0 || existsSync(join(repository.commonDir, "shallow"))) return [];
  const refs = gitSync(root, ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]);
  const branches = new Set(refs.replace(/^refs\/(heads|remotes\/[^/]+)\//gm, "").split("\n"));
  return unknown.filter(({ branch }) => branches.has(branch));
}
