import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Attempt } from "../../model/attempt.ts";
import { landedAs } from "../../model/attempt-state.ts";
import { CoppiceError } from "../../model/errors.ts";
import { git } from "../../platform/git/git.ts";
import { readRecordFile, writeRecordFile } from "../../platform/process/record-file.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { expandPath, usersPath } from "../../platform/sandbox/user-home.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { removeFolder } from "../../platform/store/remove-folder.ts";
import { Checkout } from "../../platform/worktrees/checkout.ts";
import { commitWork, orderPath, type SavedWork, type SaveOrder } from "../../platform/worktrees/saved-work.ts";
import { Worktree } from "../../platform/worktrees/worktree.ts";
import { carryOver } from "../attempts/local/carry.ts";
import type { Run } from "../attempts/run.ts";

/** A worktree that a person works in. It belongs to no run, and stays until its work has landed. */
export interface Taken {
  task: string;
  target: string;
  order: SaveOrder;
  /** The files that were given with conflict markers. */
  conflicts: string[];
}

/** Undefined if there is none, or its folder has been deleted. */
export function findTaken({ stateDir }: Workspace, task: string): Taken | undefined {
  return readTaken(recordsOf(stateDir, task));
}

export function allTaken({ stateDir }: Workspace): Taken[] {
  const folder = join(stateDir, "taken");
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => readTaken(join(folder, name)) ?? []);
}

/** Sets one up on the target, with the earlier attempt's work in it as uncommitted changes. */
export async function makeTaken(run: Run, task: string, earlier: Attempt | undefined): Promise<Taken> {
  const { workspace, worktrees, target, signal } = run;
  const records = recordsOf(workspace.stateDir, task);
  const worktree = new Worktree(worktrees, "taken", "agents", new Checkout(freeFolder(run, task), records));
  const head = { commit: await target.tip(), branches: [`work-on-${nameOf(task)}`, target.name] };
  try {
    await worktree.reset(head);
    const problem = await worktree.prepare(signal);
    if (signal.aborted) throw new CoppiceError("refused", "It was interrupted.");
    if (problem) workspace.warn(problem);
    // The person's git is outside the sandbox, and must not meet what the set-up left in `.git`.
    await worktree.renewRepositories(head);
    const carried =
      earlier?.work && (await carryOver(worktree, { attempt: earlier.id, commit: earlier.work.commit }, signal));
    const protect = [workspace.folder.path, run.folder ?? []].flat();
    worktree.expectWork({ attempt: `taken-${nameOf(task)}`, base: head.commit, refs: [], protect });
    const order = readRecordFile<SaveOrder>(orderPath(records)) as SaveOrder;
    const taken = { task, target: target.name, order, conflicts: carried?.conflicts ?? [] };
    writeRecordFile(join(records, "taken.json"), taken);
    return taken;
  } catch (error) {
    await removeAll(records, worktree.path);
    throw error;
  }
}

/** Its files as one commit. They stay as they are, since the person may go on. */
export function snapshotOf(workspace: Workspace, { task, order }: Taken): Promise<SavedWork> {
  return commitWork(workspace, new Checkout(order.worktree, recordsOf(workspace.stateDir, task)), order, {
    isFinal: false,
  });
}

/** For a task that has landed: removes its worktree, if it has one that holds nothing more. */
export async function releaseTaken(workspace: Workspace, task: string): Promise<void> {
  const taken = findTaken(workspace, task);
  if (!taken) return;
  const work = attemptsAt(workspace.db, task).findLast(landedAs)?.work;
  const treeOf = async (commit: string | undefined) => commit && git(workspace.root, ["rev-parse", `${commit}^{tree}`]);
  const { commit, kept, hasWorkAside } = await snapshotOf(workspace, taken);
  const hasMore = hasWorkAside || kept?.tooLarge.length || (await treeOf(commit)) !== (await treeOf(work?.commit));
  if (hasMore) workspace.warn(`${taken.order.worktree} holds more than has landed, so it stays.`);
  else await removeAll(recordsOf(workspace.stateDir, task), taken.order.worktree);
}

function readTaken(records: string): Taken | undefined {
  const taken = readRecordFile<Taken>(join(records, "taken.json"));
  return taken && existsSync(taken.order.worktree) ? taken : undefined;
}

/** The worktree is alone in a folder, with what Coppice keeps beside it. */
async function removeAll(records: string, worktree: string): Promise<void> {
  for (const folder of [records, dirname(worktree)]) await removeFolder(folder);
}

/** Not among the caches, which the user may clear. It never takes a folder that is there. */
function freeFolder({ workspace: { root }, settings }: Run, task: string): string {
  const parent =
    settings.worktrees === undefined ? usersPath(".local/share/coppice") : expandPath(settings.worktrees, root);
  mkdirSync(parent, { recursive: true });
  for (let count = 1; ; count++) {
    const folder = join(realpathSync(parent), `${nameOf(task)}${count > 1 ? `-${count}` : ""}`);
    if (!existsSync(folder)) return join(folder, basename(root));
  }
}

function recordsOf(stateDir: string, task: string): string {
  return join(stateDir, "taken", createHash("sha256").update(task).digest("hex").slice(0, 16));
}

function nameOf(task: string): string {
  return task.replace(/[^\w-]+/g, "-").slice(-60);
}
