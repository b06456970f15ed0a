import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Attempt, type Work, workRef } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { ProcessIdentity } from "../../model/process.ts";
import type { Landing } from "../../model/run.ts";
import { type Session, supervisorOf } from "../../model/session.ts";
import { QUIETLY, tryGit } from "../git/git.ts";
import { commitOf, setRefs, squash } from "../git/plumbing.ts";
import { resolveRef } from "../git/repository.ts";
import { type Lock, takeLock } from "../process/lock.ts";
import { isAlive } from "../process/processes.ts";
import { Supervisor } from "../process/supervisor.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Database } from "../store/database.ts";
import { readMeta, writeMeta } from "../store/meta.ts";
import { landingsUnderWay, openRuns } from "../store/runs.ts";
import { openSessions } from "../store/sessions.ts";
import { UNLANDED_SUBJECT } from "../worktrees/snapshot.ts";
import { convertAttempt, type OldAttempt, type OldRun } from "./version-1-records.ts";
import { adoptWorktrees } from "./version-1-worktrees.ts";

const WAIT_MS = 60_000;

/** A run of version 1 would go on writing records in its own form. */
export function requireNoOldRun(db: Database): void {
  const live = (openRuns(db) as OldRun[]).find(({ process }) => isAlive(process));
  if (!live) return;
  const message = `A run of an earlier Coppice is under way here, as process ${live.process.pid}. Let it end, or end it, and try again.`;
  throw new CoppiceError("busy", message);
}

/** Converts what version 1 stored about runs and attempts. If it is cut short, the next command does it again. */
export async function upgradeStore(workspace: Workspace, format: number): Promise<void> {
  const { db, stateDir } = workspace;
  const lock = await waitForLock(join(stateDir, "upgrade.lock"));
  try {
    if (readMeta(db, "format") === format) return;
    const old = db.json<OldAttempt[]>(
      "SELECT json_group_array(json(record)) FROM attempts WHERE record ->> 'state' IS NULL",
    );
    for (const run of openRuns(db)) if ("process" in run) await adoptRun(workspace, run as OldRun, old);
    for (const session of openSessions(db)) adoptSession(workspace, session);
    const attempts: Attempt[] = [];
    for (const attempt of old) attempts.push(convertAttempt(attempt, await holdWork(workspace, attempt)));
    db.transaction(() => {
      for (const attempt of attempts)
        db.run("UPDATE attempts SET record = ? WHERE id = ?", JSON.stringify(attempt), attempt.id);
      db.exec("UPDATE runs SET record = json_remove(record, '$.process', '$.folder', '$.leaders')");
      writeMeta(db, "format", format);
    });
  } finally {
    lock.release();
  }
}

async function adoptRun(workspace: Workspace, run: OldRun, attempts: OldAttempt[]): Promise<void> {
  const { db, stateDir } = workspace;
  const supervisor = Supervisor.takeOver(stateDir, run.id);
  if (!supervisor) return;
  try {
    for (const leader of run.leaders ?? []) supervisor.record({ leader, kind: "agent" });
    for (const landing of landingsUnderWay(db) as (Landing & { process?: ProcessIdentity })[])
      if (landing.run === run.id && landing.process) supervisor.record({ leader: landing.process, kind: "landing" });
    await adoptWorktrees(workspace, supervisor, run, attempts);
  } finally {
    supervisor.abandon();
  }
}

function adoptSession({ stateDir }: Workspace, session: Session & { agentProcess?: ProcessIdentity }): void {
  if (!session.agentProcess || isAlive(session.process)) return;
  const supervisor = Supervisor.takeOver(stateDir, supervisorOf(session));
  supervisor?.record({ leader: session.agentProcess, kind: "agent" });
  supervisor?.abandon();
}

/** In version 1 only the branch held the work, and there was one even before the agent had changed anything. */
async function holdWork({ root, repository }: Workspace, attempt: OldAttempt): Promise<Work | undefined> {
  const { id, base, branch, commit, paths = [] } = attempt;
  if (branch === undefined || base === undefined)
    return commit === undefined ? undefined : { commit, tip: commit, paths };
  const now = await resolveRef(repository, `refs/heads/${branch}`);
  const isCutShort = attempt.stage === "working" && attempt.outcome === undefined && attempt.worktree !== undefined;
  if (commit === undefined && now === base) await tryGit(root, [...QUIETLY, "branch", "-D", branch]);
  const tip = commit ?? (now === base || (isCutShort && existsSync(attempt.worktree ?? "")) ? undefined : now);
  if (tip === undefined || !commitOf(root, tip)) return undefined;
  const whole = await squash(root, base, tip, UNLANDED_SUBJECT);
  await setRefs(root, [[workRef(id), whole]]);
  return { commit: whole, tip, paths, branch };
}

async function waitForLock(path: string): Promise<Lock> {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(10)) {
    const lock = takeLock(path);
    if (lock) return lock;
  }
  throw new CoppiceError(
    "busy",
    "Another process has been upgrading this project's records for a minute. Try again when it ends.",
  );
}
