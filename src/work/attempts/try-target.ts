import { createHash } from "node:crypto";
import { readMeta, writeMeta } from "../../platform/store/meta.ts";
import { type TrialStep, tryCommit } from "../landing/trial.ts";
import type { Run } from "./run.ts";

const MOST_PASSES = 20;

/** Sets up the target's latest commit, commits on it and checks it. With `trustsPasses`, a check that has passed is not run again. */
export function tryTarget(run: Run, commit: string, trustsPasses: boolean): Promise<TrialStep[]> {
  const { settings, check, checkWorktree, queue } = run;
  const { flakyRetries, commitSubject } = settings;
  return queue.inTurn(() =>
    tryCommit(checkWorktree, commit, {
      ...{ verify: check?.command, flakyRetries, commitSubject },
      hasPassed: (tree) => trustsPasses && passesOf(run).includes(passKey(run, tree)),
      onPass: (tree) => rememberPass(run, tree),
    }),
  );
}

export function rememberPass(run: Run, tree: string): void {
  const { db } = run.workspace;
  db.unsynced(() => writeMeta(db, "passes", [...passesOf(run).slice(1 - MOST_PASSES), passKey(run, tree)]));
}

function passesOf({ workspace }: Run): string[] {
  return readMeta(workspace.db, "passes") ?? [];
}

function passKey({ check, settings: { setup, setupInputs, copy } }: Run, tree: string): string {
  return createHash("sha256")
    .update(JSON.stringify([tree, check?.command, setup, setupInputs, copy]))
    .digest("base64url");
}
