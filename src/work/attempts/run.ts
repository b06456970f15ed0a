import { setMaxListeners } from "node:events";
import type { RunRecord } from "../../model/attempt.ts";
import { randomId } from "../../model/ids.ts";
import type { ProcessLedger } from "../../platform/process/commands.ts";
import { identify } from "../../platform/process/processes.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { forgetProcess, insertRun, recordProcess } from "../../platform/store/runs.ts";
import { makeRunFolder, runFolderPath } from "../../platform/worktrees/run-folder.ts";
import type { OpenTracker } from "../../tracking/trackers/open.ts";
import { MergeQueue } from "../landing/queue.ts";
import { Stage } from "../landing/stage.ts";
import type { Target } from "../landing/target.ts";
import type { RunEvent } from "./events.ts";

export interface RunParts extends OpenTracker {
  workspace: Workspace;
  /** As they were when the run began, with the flags applied. */
  settings: Settings;
  target: Target;
  /** Aborts when the user interrupts. */
  signal: AbortSignal;
  emit(event: RunEvent): void;
}

/** What it takes to land work and report it. Accepting one task needs this much, and no agents. */
export interface Run extends RunParts {
  id: string;
  record: RunRecord;
  ledger: ProcessLedger;
  queue: MergeQueue;
  /** The ids of the attempts that it has held. */
  attempts: Set<string>;
}

/** Records the run before it makes anything, so that whatever it leaves can be found. `clearUpAfter` ends it. */
export function openRun(parts: RunParts): Run {
  const { workspace, settings, target, signal, source, root } = parts;
  const { db } = workspace;
  const id = randomId("r");
  const folder = runFolderPath(workspace.root, settings, id);
  const record: RunRecord = {
    id,
    source,
    root: root ?? undefined,
    target: target.name,
    process: identify(process.pid),
    folder,
    mayAdd: settings.maxAddedTasks,
    startedAt: Date.now(),
  };
  insertRun(db, record);
  makeRunFolder(folder, workspace.root, settings);
  setMaxListeners(0, signal);

  const ledger: ProcessLedger = {
    started: (leader) => recordProcess(db, id, leader),
    ended: (leader) => forgetProcess(db, id, leader),
  };
  const queue = new MergeQueue({
    stage: new Stage({ root: workspace.root, folder, settings, ledger, signal }),
    tip: () => target.tip(),
    advance: (from, to) => target.advance(id, from, to),
    verify: settings.verify,
    signal,
  });
  return { ...parts, id, record, ledger, queue, attempts: new Set() };
}
