import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Attempt } from "../../model/attempt.ts";
import { landedAs } from "../../model/attempt-state.ts";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import { git } from "../../platform/git/git.ts";
import { readRecordFile, writeRecordFile } from "../../platform/process/record-file.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { expandPath, usersPath } from "../../platform/sandbox/user-home.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { removeFolder } from "../../platform/store/remove-folder.ts";
import { Checkout } from "../../platform/worktrees/checkout.ts";
import { commitWork, orderPath, type SavedWork, type SaveOrder } from "../../platform/worktrees/saved-work.ts";
import { Worktree } from "../../platform/worktrees/worktree.ts";
import type { Job } from "./executor.ts";
import { carryOver } from "./local/carry.ts";
import { type Run, taskFoldersOf } from "./run.ts";

/** A worktree that a person works in. It belongs to no run, and stays until its work has landed. */
export interface Taken {
  task: string;
  target: string;
  order: SaveOrder;
  /** How many attempts there had been at the task when it was made. */
  after: number;
  /** The tree that it began with. */
  given: string;
  /** The tree that an agent was last given to go on from. */
  handedOver?: string;
}

export interface Snapshot extends SavedWork {
  tree: string;
}

/** Undefined if there is none, or its folder has been deleted. */
export function findTaken({ stateDir }: Workspace, task: string): Taken | undefined {
  return readTaken(recordsOf(stateDir, task));
}

export function allTaken({ stateDir }: Workspace): Taken[] {
  const folder = join(stateDir, "taken");
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => readTaken(join(folder, name)) ?? []);
}

/** The attempts at its task since it was made. */
export function attemptsAfter({ db }: Workspace, { task, after }: Taken): Attempt[] {
  return attemptsAt(db, task).slice(after);
}

/** Whether the task's work has gone on without it. */
export function isOvertaken(workspace: Workspace, taken: Taken): boolean {
  return attemptsAfter(workspace, taken).some((each) => landedAs(each) || (each.work && each.by === undefined));
}

/** Sets one up on the target, with this work in it as uncommitted changes. The task's earlier one is forgotten, but its folder stays. */
export async function makeTaken(run: Run, task: string, carry: Job["carry"]): Promise<Taken> {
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
    if (carry) await carryOver(worktree, carry, signal);

    worktree.expectWork({ attempt: `taken-${nameOf(task)}`, base: head.commit, refs: [], protect: taskFoldersOf(run) });
    const order = readRecordFile<SaveOrder>(orderPath(records)) as SaveOrder;
    const made = { task, target: target.name, order, after: attemptsAt(workspace.db, task).length };
    return record(workspace, { ...made, given: (await snapshotOf(workspace, made)).tree });
  } catch (error) {
    for (const folder of [records, dirname(worktree.path)]) await removeFolder(folder);
    throw error;
  }
}

/** Its files as one commit. They stay as they are, since the person may go on. */
export async function snapshotOf(
  workspace: Workspace,
  { task, order }: Pick<Taken, "task" | "order">,
): Promise<Snapshot> {
  const checkout = new Checkout(order.worktree, recordsOf(workspace.stateDir, task));
  const saved = await commitWork(workspace, checkout, order, { isFinal: false });
  return { ...saved, tree: await treeOf(workspace, saved.commit ?? order.base) };
}

/** For an agent that goes on from a person's edits. Undefined if they have made none. */
export async function handOver(workspace: Workspace, taken: Taken): Promise<Snapshot | undefined> {
  const snapshot = await snapshotOf(workspace, taken);
  if (snapshot.tree === taken.given) return undefined;
  record(workspace, { ...taken, handedOver: snapshot.tree });
  return snapshot;
}

/** Whether its files are as the person was given them, or as an attempt has had them since. */
export async function isShared(workspace: Workspace, taken: Taken, { tree }: Snapshot): Promise<boolean> {
  const submitted = attemptsAfter(workspace, taken).flatMap(({ by, work }) =>
    by !== undefined && work ? work.commit : [],
  );
  const trees = await Promise.all(submitted.map((commit) => treeOf(workspace, commit)));
  return [taken.given, taken.handedOver, ...trees].includes(tree);
}

/** Removes the folder, unless it holds what is nowhere else. Returns whether it has gone. */
export async function removeIfSpent(
  workspace: Workspace,
  { order }: Taken,
  snapshot: Snapshot,
  hasNewFiles: boolean,
): Promise<boolean> {
  const hasMore = hasNewFiles || snapshot.hasWorkAside || snapshot.kept?.tooLarge.length;
  if (hasMore) workspace.warn(`${order.worktree} holds more than has landed, so it stays.`);
  else await removeFolder(dirname(order.worktree));
  return !hasMore;
}

/** Removes the worktrees of tasks that have landed since, where they hold nothing more. */
export async function releaseTaken(workspace: Workspace): Promise<void> {
  for (const taken of allTaken(workspace).filter((each) => attemptsAfter(workspace, each).some(landedAs)))
    await release(workspace, taken).catch((error) => workspace.warn(messageOf(error)));
}

async function release(workspace: Workspace, taken: Taken): Promise<void> {
  const snapshot = await snapshotOf(workspace, taken);
  if (await removeIfSpent(workspace, taken, snapshot, !(await isShared(workspace, taken, snapshot))))
    await removeFolder(recordsOf(workspace.stateDir, taken.task));
}

function record({ stateDir }: Workspace, taken: Taken): Taken {
  writeRecordFile(join(recordsOf(stateDir, taken.task), "taken.json"), taken);
  return taken;
}

function treeOf({ root }: Workspace, commit: string): Promise<string> {
  return git(root, ["rev-parse", `${commit}^{tree}`]);
}

function readTaken(records: string): Taken | undefined {
  const taken = readRecordFile<Taken>(join(records, "taken.json"));
  return taken && existsSync(taken.order.worktree) ? taken : undefined;
}

/** Alone in a new folder, with what Coppice keeps beside it. It is not among the caches, which the user may clear. */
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
