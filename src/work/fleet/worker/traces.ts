import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { ProcessIdentity } from "../../../model/process.ts";
import { tryGit } from "../../../platform/git/git.ts";
import { listWorktreesAsync, type Repository } from "../../../platform/git/repository.ts";
import type { ProcessLedger } from "../../../platform/process/commands.ts";
import { endAgent, identify, isAlive } from "../../../platform/process/processes.ts";
import { stateDirOf } from "../../../platform/project/paths.ts";
import type { Settings } from "../../../platform/project/settings.ts";
import { removeRunFolder } from "../../../platform/worktrees/run-folder.ts";
import { saveWork } from "../../../platform/worktrees/saved-work.ts";
import { QUIETLY, Worktree } from "../../../platform/worktrees/worktree.ts";
import { BRANCH_FOLDER, deleteRef } from "../../attempts/branches.ts";

/** A worker's own branches, apart from those of a run that uses the same clone. */
export const WORKER_BRANCHES = `${BRANCH_FOLDER}/worker/`;

/** A fetch leaves out only what some ref leads to, so without this each would bring all that the run has landed. */
const LAST_BASE = "refs/coppice/last-base";

interface Trace {
  process: ProcessIdentity;
  folder: string;
  groups: ProcessIdentity[];
}

/** Notes in the clone what this worker has started, so that the next can clear up if this one is killed. */
export function leaveTrace(repository: Repository, folder: string): ProcessLedger & { erase(): void } {
  const path = join(tracesOf(repository), `${basename(folder)}.json`);
  const trace: Trace = { process: identify(process.pid), folder, groups: [] };
  const write = (groups: ProcessIdentity[]): void => {
    trace.groups = groups;
    writeFileSync(`${path}.new`, JSON.stringify(trace));
    renameSync(`${path}.new`, path);
  };
  write([]);
  return {
    started: (leader) => write([...trace.groups, leader]),
    ended: (leader) => write(trace.groups.filter((group) => group !== leader)),
    erase: () => rmSync(path, { force: true }),
  };
}

/** Ends the agents that killed workers left in this clone, and removes their worktrees. Returns the branches that keep their work. */
export async function clearUpAfterWorkers(repository: Repository, settings: Settings): Promise<string[]> {
  const kept: string[] = [];
  for (const name of readdirSync(tracesOf(repository)).filter((name) => name.endsWith(".json"))) {
    const path = join(tracesOf(repository), name);
    const trace = readTrace(path);
    if (trace && isAlive(trace.process)) continue;
    if (trace) {
      await Promise.all(trace.groups.map((leader) => endAgent(leader)));
      kept.push(...(await salvage(repository.checkout, trace.folder, settings)));
      await removeRunFolder(trace.folder, repository.checkout);
    }
    rmSync(path, { force: true });
  }
  return kept;
}

export async function deleteBranch(root: string, branch: string): Promise<void> {
  await deleteRef(root, `refs/heads/${branch}`);
}

export async function rememberBase(root: string, commit: string): Promise<void> {
  await tryGit(root, [...QUIETLY, "update-ref", LAST_BASE, commit]);
}

export async function forgetBase(root: string): Promise<void> {
  await deleteRef(root, LAST_BASE);
}

async function salvage(root: string, folder: string, settings: Settings): Promise<string[]> {
  const kept: string[] = [];
  for (const { path, branch: ref } of await listWorktreesAsync(root)) {
    const branch = ref?.replace("refs/heads/", "");
    if (!path.startsWith(`${folder}/`) || !branch?.startsWith(WORKER_BRANCHES)) continue;
    // The branch is gone if its work was handed in. Its oldest entry is the commit that the attempt began on.
    const base = (await tryGit(root, ["rev-list", "--walk-reflogs", `${ref}`, "--"])).stdout.split("\n").at(-1);
    if (!base) continue;
    const worktree = new Worktree(path, { root, settings, ledger: { started() {}, ended() {} } });
    const { work } = await saveWork(worktree, { base, branch, protect: [] }).catch(() => ({ work: undefined }));
    if (work) kept.push(branch);
    else await deleteBranch(root, branch);
  }
  return kept;
}

/** A power cut can leave one empty, and another worker may just have removed it. */
function readTrace(path: string): Trace | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

function tracesOf(repository: Repository): string {
  const folder = join(stateDirOf(repository), "workers");
  mkdirSync(folder, { recursive: true });
  return folder;
}
