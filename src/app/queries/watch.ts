import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf } from "../../model/errors.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { followCheckout } from "../../tracking/tasks/landed/follow.ts";
import { refreshSchedule } from "../../tracking/tasks/schedule.ts";
import { expireLeases } from "../../tracking/tasks/status-change.ts";
import { runsUnderWay } from "./overview.ts";
import { liveSessions } from "./sessions.ts";

const LOOK_EVERY_MS = 150;

/**
 * Keeps the index true to the task files until `signal` aborts, and calls `onChange` after any process or hand edit
 * has changed anything. The other reads in this folder count on it, and so check no more files than they show.
 */
export async function watchProject(workspace: Workspace, signal: AbortSignal, onChange: () => void): Promise<void> {
  const edits = new EditsInPlace(workspace);
  let seen: string | undefined;
  try {
    while (!signal.aborted) {
      try {
        workspace.folder.noticeChanges();
        if (edits.take()) workspace.folder.noticeEdits("all");
        catchUp(workspace);
        // A run or a session that is killed writes nothing to say so.
        const alive = [runsUnderWay(workspace).map(({ state }) => state), liveSessions(workspace)];
        const now = [workspace.db.version(), alive].join();
        if (now !== seen) onChange();
        seen = now;
      } catch (error) {
        workspace.warn(messageOf(error));
      }
      await sleep(LOOK_EVERY_MS);
    }
  } finally {
    edits.stop();
  }
}

/** Makes the stored answers follow from the index as it is now. */
export function catchUp(workspace: Workspace): void {
  expireLeases(workspace);
  followCheckout(workspace);
  refreshSchedule(workspace);
}

/** Saving a file in place leaves its folder's stamp alone, so only the operating system can tell of it cheaply. */
class EditsInPlace {
  readonly #workspace: Workspace;
  #watchers: FSWatcher[] = [];
  #watched = "";
  #happened = false;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Whether there may have been one since the last call. */
  take(): boolean {
    this.#followFolders();
    const happened = this.#happened;
    this.#happened = false;
    return happened;
  }

  stop(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }

  /** A checkout may replace a folder with another of the same name, which needs a watcher of its own. */
  #followFolders(): void {
    const { root, folder } = this.#workspace;
    const stamps = folder.folderStamps;
    if (JSON.stringify(stamps) === this.#watched) return;
    this.#watched = JSON.stringify(stamps);
    const note = () => {
      this.#happened = true;
    };
    this.stop();
    note();
    for (const path of Object.keys(stamps)) {
      try {
        this.#watchers.push(watch(join(root, path), note).on("error", note));
      } catch (error) {
        if (hasCode(error, "ENOENT")) continue;
        this.#workspace.warn(`Cannot watch ${path} (${messageOf(error)}), so hand edits there may show late.`);
      }
    }
  }
}
