import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { splitNul } from "../git/git.ts";
import { gitDirOf } from "../git/repository.ts";
import type { Checkout, PathStatus } from "./checkout.ts";
import { foldersOf, statIn, statOf } from "./file-stats.ts";
import type { Keeper } from "./keeper.ts";
import { fetchCommit } from "./own-repository.ts";
import { declaredSubmodules, type SubmoduleSources } from "./submodules.ts";

/** Tells an agent's work from the rest of what is in its worktree. Paths are from the top of that. */
export interface Sorting {
  isSupplied(path: string): boolean;
  isProtected(path: string): boolean;
  keeper: Keeper;
  sources: SubmoduleSources;
  /** What a changed submodule's own repository is to hold its commit by. */
  refs: string[];
  /** When the agent began. */
  since: number;
  /** Git's variables for who commits. The user may have said so only in the top repository. */
  identity(): Promise<Record<string, string>>;
}

export interface TreeSnapshot {
  tree: string;
  /** Changed paths that are protected, and so are not in the tree. */
  leftOut: string[];
  /** Ignored, supplied, in a submodule or named as git forbids: whatever is new there is to be kept as files. */
  outside: string[];
}

export const UNLANDED_SUBJECT = "Unlanded work";
/** Of repositories inside repositories. */
const MOST_LEVELS = 20;

/** Writes the checkout's files as a tree. It does not matter whether the agent committed, switched branch or was killed. */
export async function takeSnapshot(checkout: Checkout, sorting: Sorting): Promise<TreeSnapshot> {
  rmSync(`${checkout.index}.lock`, { force: true });
  // Whatever `.gitmodules` still says, a file or a link in a submodule's place is ordinary work.
  const declared = new Set(
    [...(await declaredSubmodules(checkout)).keys()].filter(
      (path) => statIn(checkout.path, path)?.isDirectory() ?? true,
    ),
  );
  const submodules = await settleSubmodules(checkout, declared);
  await followForcedChanges(checkout, sorting);

  const entries = await withoutNestedRepositories(checkout, sorting, (path) => {
    if (declared.has(path)) submodules.add(path);
    return declared.has(path);
  });
  const fromTop = ({ path }: PathStatus) => checkout.prefix + path;
  const isOutside = (entry: PathStatus) =>
    entry.state === "ignored" || (entry.state === "untracked" && sorting.isSupplied(fromTop(entry)));
  const inside = entries.filter((entry) => !isOutside(entry));
  const work = inside.filter((entry) => !sorting.isProtected(fromTop(entry)));
  const snapshot = {
    leftOut: inside.map(fromTop).filter(sorting.isProtected),
    outside: (checkout.prefix === "" ? entries.filter(isOutside) : entries).map(fromTop),
  };

  await updateIndex(
    checkout,
    "--force-remove",
    work.filter(({ state }) => state === "deleted"),
  );
  const refused = await updateIndex(
    checkout,
    "--replace",
    work.filter(({ state }) => state !== "deleted"),
  );
  if (checkout.prefix === "") snapshot.outside.push(...refused);
  for (const path of submodules) snapshot.outside.push(...(await pinSubmodule(checkout, path, sorting)));
  return { ...snapshot, tree: await checkout.git(["write-tree"]) };
}

/** Returns those that are still submodules. Git would see nothing in one that the agent has turned into plain files. */
async function settleSubmodules(checkout: Checkout, declared: Set<string>): Promise<Set<string>> {
  const isEmpty = (path: string) => statIn(checkout.path, path)?.isDirectory() && !hasFiles(checkout, path);
  const paths = checkout.submodulePaths();
  const dissolved = paths.filter((path) => !declared.has(path) && !isEmpty(path));
  await updateIndex(checkout, "--force-remove", named(dissolved));
  return new Set(paths.filter((path) => declared.has(path)));
}

/** Only the agent's index shows that it added an ignored file with `git add -f`, or untracked one with `git rm --cached`. */
async function followForcedChanges(checkout: Checkout, { since, isSupplied, isProtected }: Sorting): Promise<void> {
  const index = join(gitDirOf(checkout.path) ?? join(checkout.path, ".git"), "index");
  if ((statOf(index)?.ctimeMs ?? 0) <= since) return;
  const list = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  const [ours, theirs] = await Promise.all([
    checkout.git(list),
    checkout.tryGit(list, { env: { GIT_INDEX_FILE: index } }),
  ]);
  if (!theirs.ok || theirs.stdout === ours) return;

  const [before, after] = [new Set(splitNul(ours)), new Set(splitNul(theirs.stdout))];
  // What earlier work added or removed shows in our index alone.
  const carried = new Set(
    splitNul(
      (await checkout.tryGit(["diff-index", "-z", "--cached", "--name-only", "--diff-filter=AD", "HEAD"])).stdout,
    ),
  );
  const isFree = (path: string) =>
    !carried.has(path) && !isSupplied(checkout.prefix + path) && !isProtected(checkout.prefix + path);
  const isFile = (path: string) => statIn(checkout.path, path)?.isDirectory() === false;
  const untracked = [...before].filter((path) => !after.has(path) && isFree(path));
  const forced = [...after].filter((path) => !before.has(path) && isFree(path) && isFile(path));
  await updateIndex(checkout, "--force-remove", named(untracked));
  await updateIndex(checkout, "--replace", named(forced));
}

/** Git would record a folder with a `.git` of its own as a pointer to a commit that nobody else has. */
async function withoutNestedRepositories(
  checkout: Checkout,
  { keeper, isSupplied }: Sorting,
  isSubmodule: (path: string) => boolean,
): Promise<PathStatus[]> {
  for (let level = 0; level < MOST_LEVELS; level++) {
    const entries = (await checkout.status()).filter(({ path }) => !isSubmodule(path.replace(/\/$/, "")));
    // Git says nothing of a `.git` in a folder that it tracks, so the folders above each change are looked at too.
    const places = entries
      .filter(({ path, state }) => state !== "ignored" && !isSupplied(checkout.prefix + path))
      .flatMap(({ path }) => [...foldersOf(path), path.replace(/\/$/, "")]);
    const nested = [...new Set(places)].filter((path) => holdsRepository(checkout, path));
    if (nested.length === 0) return entries;
    for (const path of nested) keeper.keepRepository(checkout.prefix + path);
  }
  throw new CoppiceError(
    "limit_exceeded",
    `Repositories are nested more than ${MOST_LEVELS} deep in ${checkout.path}.`,
  );
}

/** Keeps what changed in a submodule as a commit in that submodule's source, and points the parent's index at it. */
async function pinSubmodule(parent: Checkout, path: string, sorting: Sorting): Promise<string[]> {
  const submodule = parent.submodule(path);
  if (!hasFiles(parent, path)) return [];
  if (!existsSync(submodule.gitDir)) submodule.attach(await sorting.sources.store(submodule.prefix));
  const pinned = (await submodule.tryGit(["rev-parse", "--quiet", "--verify", "HEAD"])).stdout || undefined;
  const head = (await headOf(parent, path)) ?? pinned;
  if (head && head !== pinned) {
    await fetchCommit(submodule, head, pinned);
    await submodule.compareWith(head);
  }

  const { tree, outside } = await takeSnapshot(submodule, sorting);
  const isCommitted = head !== undefined && tree === (await submodule.git(["rev-parse", `${head}^{tree}`]));
  const parents = head ? ["-p", head] : [];
  const env = isCommitted ? undefined : await sorting.identity();
  const commit = isCommitted
    ? head
    : await submodule.git(["commit-tree", ...parents, "-m", UNLANDED_SUBJECT, tree], { env });
  // Against the base and not the index, which may have it from earlier work: this attempt's branch must hold it too.
  if (commit !== (await parent.tryGit(["rev-parse", "--quiet", "--verify", `HEAD:${path}`])).stdout)
    for (const ref of sorting.refs) await submodule.git(["update-ref", ref, commit]);
  await parent.git(["update-index", "--add", "--replace", "--cacheinfo", `160000,${commit},${path}`]);
  return outside;
}

/** The commit that a submodule's own repository has checked out. Adding it to a spare index reads that and runs nothing. */
async function headOf(parent: Checkout, path: string): Promise<string | undefined> {
  const env = { GIT_INDEX_FILE: `${parent.index}.spare` };
  for (const file of [env.GIT_INDEX_FILE, `${env.GIT_INDEX_FILE}.lock`]) rmSync(file, { force: true });
  await parent.tryGit(["update-index", "--add", "--", path], { env });
  return /^160000 (\w+)/.exec(await parent.git(["ls-files", "--stage"], { env }))?.[1];
}

/** Returns the paths that git passed over, since it allows no such name. */
async function updateIndex(
  checkout: Checkout,
  how: "--force-remove" | "--replace",
  paths: { bytes: Buffer }[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const input = Buffer.concat(paths.flatMap(({ bytes }) => [bytes, Buffer.of(0)]));
  const { ok, stderr } = await checkout.tryGit(["update-index", "--add", how, "-z", "--stdin"], { input });
  if (!ok) throw new CoppiceError("git", `git update-index failed: ${stderr}`);
  return stderr.match(/(?<=^Ignoring path ).*/gm) ?? [];
}

function named(paths: string[]): { bytes: Buffer }[] {
  return paths.map((path) => ({ bytes: Buffer.from(path) }));
}

function holdsRepository(checkout: Checkout, path: string): boolean {
  return existsSync(join(checkout.path, path, ".git")) && statIn(checkout.path, `${path}/.git`) !== undefined;
}

function hasFiles(checkout: Checkout, path: string): boolean {
  return statIn(checkout.path, path)?.isDirectory() === true && readdirSync(join(checkout.path, path)).length > 0;
}
