import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { refsFor } from "../../model/attempt.ts";
import { pointerOf } from "../git/trusted-git-dir.ts";
import { writeRecordFile } from "../process/record-file.ts";
import type { Supervisor } from "../process/supervisor.ts";
import { readSettings } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import { Checkout } from "../worktrees/checkout.ts";
import { orderPath, type SaveOrder } from "../worktrees/saved-work.ts";
import { declaredSubmodules, pinnedCommits, SubmoduleSources } from "../worktrees/submodules.ts";
import { filesToCopy } from "../worktrees/supplied.ts";
import { recordFolder, worktreeRecords } from "../worktrees/worktrees.ts";
import type { OldAttempt, OldRun } from "./version-1-records.ts";

/**
 * Version 1 gave agents linked worktrees of the user's repository. This writes down what a dead run left in them as
 * a supervisor would have, so that the usual recovery saves it, and takes them off the repository's list.
 */
export async function adoptWorktrees(
  workspace: Workspace,
  supervisor: Supervisor,
  run: OldRun,
  attempts: OldAttempt[],
): Promise<void> {
  recordFolder(supervisor, run.folder);
  for (const attempt of attempts) {
    const { id, worktree, base, role, stage, turn } = attempt;
    if (attempt.run !== run.id || role !== "work" || stage !== "working" || !base || !worktree || !existsSync(worktree))
      continue;
    const checkout = new Checkout(worktree, join(worktreeRecords(supervisor), basename(worktree)));
    checkout.attach(workspace.repository.commonDir);
    await checkout.compareWith(base);
    await adoptSubmodules(workspace, checkout);
    writeFileSync(pointerOf(worktree), checkout.gitDir);

    // What was there before the agent began had been supplied, unless it was an earlier attempt's work.
    const since = turn?.from ?? attempt.startedAt;
    const carried = new Set(attempts.flatMap(({ task, paths = [] }) => (task === attempt.task ? paths : [])));
    const made = (await checkout.status())
      .filter(
        ({ path, state }) =>
          state === "untracked" && !carried.has(path) && lstatSync(join(worktree, path)).ctimeMs < since - TICK_MS,
      )
      .map(({ path }) => path);
    const order: SaveOrder = {
      attempt: id,
      worktree,
      base,
      refs: refsFor(attempt),
      protect: [workspace.folder.path],
      copied: await copiedFiles(workspace.root),
      made,
      since,
    };
    writeRecordFile(orderPath(checkout.records), order);
  }

  const listed = join(workspace.repository.commonDir, "worktrees");
  for (const entry of existsSync(listed) ? readdirSync(listed).map((name) => join(listed, name)) : []) {
    const link = join(entry, "gitdir");
    if (existsSync(link) && resolve(entry, readFileSync(link, "utf8")).startsWith(`${run.folder}/`))
      rmSync(entry, { recursive: true });
  }
}

/** The file system's clock runs behind ours. */
const TICK_MS = 10;

/** They were copied too shortly before the agent began for their times to tell them from its work. */
async function copiedFiles(root: string): Promise<string[]> {
  return (await Promise.all(readSettings(root).settings.copy.map((pattern) => filesToCopy(root, pattern)))).flat();
}

async function adoptSubmodules({ root, stateDir }: Workspace, checkout: Checkout): Promise<void> {
  const sources = new SubmoduleSources(root, stateDir);
  const declared = await declaredSubmodules(checkout);
  for (const [path, commit] of await pinnedCommits(checkout)) {
    const source = await sources.find(checkout, path, commit, declared.get(path));
    if (!source) continue;
    checkout.submodule(path).attach(source);
    await checkout.submodule(path).compareWith(commit);
  }
}
