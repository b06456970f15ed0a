import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Kept } from "../../model/attempt.ts";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import { isWithin } from "../../model/text.ts";
import { git } from "../git/git.ts";
import { setRefs } from "../git/plumbing.ts";
import { trustedGitDirOf } from "../git/trusted-git-dir.ts";
import { keptFolder } from "../project/attempt-files.ts";
import { Checkout } from "./checkout.ts";
import { Keeper } from "./keeper.ts";
import { hasWorkAside } from "./own-repository.ts";
import { takeSnapshot, UNLANDED_SUBJECT } from "./snapshot.ts";
import { SubmoduleSources } from "./submodules.ts";
import { among, type Supplied } from "./supplied.ts";

/** All that it takes to save an agent's work. It is written down before the agent starts, in case its run dies. */
export interface SaveOrder extends Supplied {
  attempt: string;
  worktree: string;
  base: string;
  /** Each is pointed at the work. */
  refs: string[];
  /** Paths whose changes are left out of the work. */
  protect: string[];
  /** When the agent began, by the file system's clock. */
  since: number;
}

export interface SavedWork {
  /** One commit on the base, which no hook has seen yet. Absent if nothing changed. */
  commit?: string;
  /** Protected paths that the agent changed. */
  leftOut: string[];
  kept?: Kept;
  hasWorkAside?: boolean;
}

interface ProjectPaths {
  root: string;
  stateDir: string;
}

export function orderPath(records: string): string {
  return join(records, "order.json");
}

/** Keeps all that is in the worktree. If it cannot be committed, the files are set aside, and the error says where. */
export async function saveWork(project: ProjectPaths, records: string, order: SaveOrder): Promise<SavedWork> {
  let saved: SavedWork;
  try {
    saved = await commitWork(project, new Checkout(order.worktree, records), order);
  } catch (error) {
    const message = existsSync(order.worktree)
      ? `The work could not be committed, so its files are in ${setAside(order)}. ${messageOf(error)}`
      : messageOf(error);
    rmSync(orderPath(records), { force: true });
    throw new CoppiceError("git", message, { cause: error });
  }
  rmSync(orderPath(records));
  return saved;
}

/** Refuses a worktree that has been deleted. Were the agent to make its folder again, every other file would seem removed. */
export function requireIntact(worktree: string): void {
  if (!existsSync(worktree) || !trustedGitDirOf(worktree))
    throw new CoppiceError("git", `The worktree ${worktree} was deleted while it was in use.`);
}

/** Unless it `isFinal`, someone goes on working there, and a repository with a stash or other branches stays where it is. */
export async function commitWork(
  project: ProjectPaths,
  checkout: Checkout,
  order: SaveOrder,
  { isFinal = true } = {},
): Promise<SavedWork> {
  const { base, refs, since } = order;
  const keeper = new Keeper(checkout.path, keptFolder(project, order.attempt));
  const [isMade, isCopied] = [among(order.made), among(order.copied)];
  const isSupplied = (path: string) => isMade(path) || isCopied(path);
  const sources = new SubmoduleSources(project.root, project.stateDir);
  const isProtected = (path: string) => isWithin(path, order.protect);
  const identity = () => identityIn(project.root);

  requireIntact(checkout.path);
  const [{ tree, leftOut, outside }, baseTree] = await Promise.all([
    takeSnapshot(checkout, { isSupplied, isProtected, keeper, sources, refs, since, identity }),
    checkout.git(["rev-parse", `${base}^{tree}`]),
  ]);
  requireIntact(checkout.path);
  const commit =
    tree === baseTree ? undefined : await git(project.root, ["commit-tree", "-p", base, "-m", UNLANDED_SUBJECT, tree]);
  if (commit)
    await setRefs(
      project.root,
      refs.map((ref) => [ref, commit]),
    );

  keeper.keepFiles(outside, (path, { ctimeMs }) => ctimeMs > since || !isSupplied(path));
  const aside = checkout.all().filter(hasWorkAside);
  if (!isFinal) return { commit, leftOut, kept: keeper.kept, hasWorkAside: aside.length > 0 };
  for (const { prefix } of aside) keeper.keepRepository(prefix.slice(0, -1));
  return { commit, leftOut, kept: keeper.kept };
}

async function identityIn(root: string): Promise<Record<string, string>> {
  const [, name = "", email = ""] = /^(.*) <(.*)>/.exec(await git(root, ["var", "GIT_COMMITTER_IDENT"])) ?? [];
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}

/** Moves the files out of the folder of worktrees, which will be removed. Returns where they now are. */
function setAside({ worktree, attempt }: SaveOrder): string {
  const path = `${dirname(worktree)}-${attempt}`;
  renameSync(worktree, path);
  return path;
}
