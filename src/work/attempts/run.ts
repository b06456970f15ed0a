import { setMaxListeners } from "node:events";
import { relative } from "node:path";
import type { Attempt, Check } from "../../model/attempt.ts";
import { randomId } from "../../model/ids.ts";
import type { RunRecord } from "../../model/run.ts";
import type { Shareable } from "../../model/shareable.ts";
import { Supervisor } from "../../platform/process/supervisor.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { insertRun } from "../../platform/store/runs.ts";
import { filesNamedBy } from "../../platform/worktrees/drivers.ts";
import { Worktrees } from "../../platform/worktrees/worktrees.ts";
import type { OpenTracker } from "../../tracking/trackers/open.ts";
import { CheckPool } from "../landing/check-pool.ts";
import type { CheckWorktree } from "../landing/check-worktree.ts";
import { Inspector, type InspectorParts } from "../landing/inspector.ts";
import { type JudgeRules, withEarlierJudges } from "../landing/judges/examine.ts";
import { Lanes, mostLanes } from "../landing/lanes.ts";
import { MergeQueue } from "../landing/queue.ts";
import { rewritesLines } from "../landing/rewrites.ts";
import type { Target } from "../landing/target.ts";
import { recordCheckTime } from "./durations.ts";
import type { RunEvent } from "./events.ts";
import { TargetHealth } from "./target-health.ts";

export interface RunParts extends OpenTracker {
  workspace: Workspace;
  /** As they were when the run began, with the flags applied. */
  settings: Settings;
  /** Absent when work lands unchecked. */
  check: Check | undefined;
  target: Target;
  /** Aborts when the user interrupts. */
  signal: AbortSignal;
  emit(event: RunEvent): void;
  /** Has it start no more agents. Absent where it starts none. */
  stop?(reason: string): void;
  /** Hears of each attempt once it waits, or has ended and its tracker knows. */
  onLeave?(attempt: Attempt): void;
  /** Hears of a task that it has blocked with no attempt. */
  onBlock?(task: { id: string; title: string }, message: Shareable): void;
}

/** What it takes to land work and report it. Accepting one task needs this much, and no agents. */
export interface Run extends RunParts {
  id: string;
  record: RunRecord;
  supervisor: Supervisor;
  worktrees: Worktrees;
  checkWorktree: CheckWorktree;
  queue: MergeQueue;
  /** Another queue, for work that goes elsewhere than the target. It shares the worktrees. */
  queueTo(target: Target): MergeQueue;
  health: TargetHealth;
  /** The ids of the attempts that it has held. */
  attempts: Set<string>;
  /** The kept files that it has told the user of. */
  mentioned: Set<string>;
}

/** Records the run before it makes anything, so that whatever it leaves can be found. `clearUpAfter` ends it. */
export function openRun(parts: RunParts): Run {
  const { workspace, settings, check, target, signal, source, root } = parts;
  const id = randomId("r");
  const supervisor = Supervisor.start(workspace.stateDir, id);
  const record: RunRecord = {
    id,
    source,
    root: root ?? undefined,
    target: target.name,
    mayAdd: settings.maxAddedTasks,
    hasAgents: parts.stop !== undefined,
    startedAt: Date.now(),
  };
  let worktrees: Worktrees;
  try {
    worktrees = new Worktrees({ ...workspace, settings: { ...settings, verify: check?.command }, supervisor });
    insertRun(workspace.db, record);
  } catch (error) {
    supervisor.close();
    throw error;
  }
  setMaxListeners(0, signal);
  const { checkWorktree, queueTo } = openQueues(parts, worktrees);
  const health = new TargetHealth(parts.stop);
  return {
    ...parts,
    id,
    record,
    supervisor,
    worktrees,
    checkWorktree,
    queue: queueTo(target),
    queueTo,
    health,
    attempts: new Set(),
    mentioned: new Set(),
  };
}

function openQueues(parts: RunParts, worktrees: Worktrees): Pick<Run, "checkWorktree" | "queueTo"> {
  const { workspace, settings, check, target, signal } = parts;
  const { root, db } = workspace;
  const verify = check?.command;
  const lanes = new Lanes(mostLanes(settings));
  const onTimed = (ms: number) => recordCheckTime(db, ms);
  const pool = new CheckPool({ worktrees, target: target.name, lanes, verify, onTimed, signal });
  const checkWorktree = pool.first;
  const inspecting: InspectorParts = {
    check: (commit, command, options) => pool.check(commit, command, options),
    withEarlierJudges: async (base, commit, judges) =>
      withEarlierJudges(root, base, commit, judges, await judgeRules({ ...parts, checkWorktree }, [])),
    rewrites: (work, paths) => rewritesLines(root, work, paths),
    onClash: () => lanes.narrow(),
    verify,
    flakyRetries: settings.flakyRetries,
    signal,
  };
  const queueTo = (destination: Target) =>
    new MergeQueue({
      commit: (parent, work, message) => pool.commit(parent, work, message),
      newInspector: () => new Inspector(inspecting),
      lanes: () => lanes.count,
      alone: (use) => lanes.run("alone", use),
      tip: () => destination.tip(),
      advance: (from, to) => destination.advance(worktrees.sandbox, from, to),
      signal,
    });
  return { checkWorktree, queueTo };
}

/** `proofs` are the checks of the work's own tasks. */
export async function judgeRules(
  { workspace, settings, check, checkWorktree }: RunParts & Pick<Run, "checkWorktree">,
  proofs: string[],
): Promise<JudgeRules> {
  const hooks = relative(workspace.root, (await checkWorktree.hooks()).folder);
  const isInCheckout = !/^\.(\.|git)(\/|$)/.test(hooks);
  return {
    commands: [check?.command ?? [], proofs].flat(),
    protect: [
      ...settings.protect,
      ...(await checkWorktree.driverScripts()),
      ...filesNamedBy(workspace.root, settings.notify ?? ""),
    ],
    hooksFolder: isInCheckout ? hooks : undefined,
  };
}

/** Where tasks are kept in the repository. They change only through Coppice, so edits there are left out of any work. */
export function taskFoldersOf({ workspace, folder }: Run): string[] {
  return [workspace.folder.path, folder ?? []].flat();
}
