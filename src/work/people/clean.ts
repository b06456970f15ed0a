import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Attempt, BRANCH_FOLDER, NATIVE } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { STATE_BRANCH } from "../../model/state-branch.ts";
import { isFinished } from "../../model/task.ts";
import { git, QUIETLY, tryGit } from "../../platform/git/git.ts";
import { setRefs } from "../../platform/git/plumbing.ts";
import { isSupervising, supervisorsFolder } from "../../platform/process/liveness.ts";
import { cacheFolder } from "../../platform/project/paths.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { sandboxFoldersOf } from "../../platform/sandbox/sandbox.ts";
import { attemptsWithWork, readAttempt } from "../../platform/store/attempts.ts";
import { removeFolder } from "../../platform/store/remove-folder.ts";
import { readSession } from "../../platform/store/sessions.ts";
import { readState } from "../../platform/store/state.ts";
import { releaseSpentWork } from "../attempts/branches.ts";
import { recover } from "../attempts/recovery.ts";
import { allTaken } from "../attempts/taken-worktree.ts";

export interface Clutter {
  kind: "cache" | "transcript" | "branch" | "ref" | "store";
  /** A path, or the name of a branch or ref. */
  name: string;
  bytes?: number;
}

export interface Cleaning {
  items: Clutter[];
  removed: boolean;
  /** Branches and folders with work on unfinished tasks. They always stay. */
  kept: string[];
}

const TRANSCRIPTS_LAST_MS = 14 * 24 * 60 * 60_000;

/** Lists what can go, and with `force` removes it. With `all`, that is everything of Coppice's but the task files and unfinished work. */
export async function clean(workspace: Workspace, { force = false, all = false }): Promise<Cleaning> {
  const { root, db, stateDir } = workspace;
  if (force) await recover(workspace);
  if (force && entriesOf(supervisorsFolder(stateDir)).some((id) => isSupervising(stateDir, id)))
    throw new CoppiceError("busy", 'A run or a session is using these. Wait for it, or end it with "coppice stop".');
  const withWork = attemptsWithWork(db);
  const branchesOf = (attempts: Attempt[]) => attempts.flatMap(({ work }) => work?.branch ?? []);
  const unfinished = withWork.filter((attempt) => !isOver(workspace, attempt));
  const spent = branchesOf(withWork.filter((attempt) => !unfinished.includes(attempt))).filter((name) =>
    name.startsWith(`${BRANCH_FOLDER}/`),
  );
  const refs = (await git(root, ["for-each-ref", "--format=%(refname)", "refs/coppice/", `refs/heads/${STATE_BRANCH}`]))
    .split("\n")
    .filter(Boolean);

  const onDisk = (kind: Clutter["kind"], paths: string[]) =>
    paths.filter(existsSync).map((name) => ({ kind, name, bytes: sizeOf(name) }));
  const items: Clutter[] = [
    ...onDisk("cache", cachesOf(workspace, all)),
    ...(all ? onDisk("store", [stateDir]) : onDisk("transcript", oldTranscripts(workspace))),
    ...spent.map((name) => ({ kind: "branch" as const, name })),
    ...(all ? refs : []).map((name) => ({ kind: "ref" as const, name })),
  ];
  const kept = [...branchesOf(unfinished), ...allTaken(workspace).map(({ order }) => order.worktree)];
  if (!force) return { items, removed: false, kept };

  for (const branch of spent) await tryGit(root, [...QUIETLY, "branch", "-D", branch]);
  await releaseSpentWork(workspace);
  if (all)
    await setRefs(
      root,
      refs.map((ref) => [ref]),
    );
  for (const { name, bytes } of items) if (bytes !== undefined) await removeFolder(name);
  return { items, removed: true, kept };
}

/** Only Coppice's own store can say so without being asked. */
function isOver({ db }: Workspace, { source, tasks, endedAt }: Attempt): boolean {
  return (
    endedAt !== undefined &&
    source === NATIVE &&
    tasks.every((id) => isFinished(readState(db, id)?.status ?? "cancelled"))
  );
}

/** A session or a question may yet need an agent's conversation. */
function cachesOf({ root, repository }: Workspace, all: boolean): string[] {
  const { caches, conversations } = sandboxFoldersOf(root, repository);
  return [caches, ...(all ? [conversations, cacheFolder("coppice-compiled")] : []), cacheFolder("coppice-packages")];
}

/** With the output of checks and the logs of runs. Files that an agent made and that never landed are not among them. */
function oldTranscripts(workspace: Workspace): string[] {
  const { db, stateDir } = workspace;
  const isNeeded = (id: string) => {
    const attempt = readAttempt(db, id);
    return attempt
      ? attempt.source === NATIVE && !isOver(workspace, attempt)
      : readSession(db, id)?.status === "running";
  };
  return ["attempts", "runs"].flatMap((folder) =>
    entriesOf(join(stateDir, folder))
      .filter((name) => /\.(jsonl|txt|log)$/.test(name) && !isNeeded(name.replace(/\..*/, "")))
      .map((name) => join(stateDir, folder, name))
      .filter((path) => lstatSync(path).mtimeMs < Date.now() - TRANSCRIPTS_LAST_MS),
  );
}

function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

function sizeOf(top: string): number {
  let bytes = 0;
  const paths = [top];
  for (const path of paths) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const name of readdirSync(path)) paths.push(join(path, name));
    else bytes += stats?.size ?? 0;
  }
  return bytes;
}
