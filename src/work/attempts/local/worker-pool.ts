import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hasCode } from "../../../model/errors.ts";
import { randomId } from "../../../model/ids.ts";
import { readRecordFile, writeRecordFile } from "../../../platform/process/record-file.ts";
import type { Supervisor } from "../../../platform/process/supervisor.ts";
import type { Sandbox } from "../../../platform/sandbox/sandbox.ts";
import { removeFolder } from "../../../platform/store/remove-folder.ts";
import { Worktree } from "../../../platform/worktrees/worktree.ts";
import { Worktrees } from "../../../platform/worktrees/worktrees.ts";
import type { Job } from "../executor.ts";

/** A job may come from another machine, so its folder is never taken as a path. */
const FOLDER = /^([\w-]+)\/(worker-\w+)$/;
/** For each agent that works at once. Past that, a conversation loses its folder rather than another being set up. */
const MOST_KEPT = 3;

/** A worktree, and the tasks whose conversations were held in it. */
export interface Desk {
  worktree: Worktree;
  /** As a conversation names it. */
  folder: string;
  tasks: Set<string>;
}

/** Gives each job a worktree that no other is using. An agent can go on with a conversation only in the same one. */
export class WorkerPool {
  readonly #worktrees: Worktrees;
  readonly #revived = new Map<string, Worktrees>();
  /** Those that have been idle longest come first. */
  readonly #idle: Desk[] = [];
  readonly #folders = new Set<string>();

  constructor(worktrees: Worktrees) {
    this.#worktrees = worktrees;
  }

  /** The one in `folder`, if that can be had. `agents` is the most that have worked at once. */
  take({ attempt, unlanded = [] }: Job, folder: string | undefined, agents: number): Desk {
    const isFree = ({ tasks }: Desk) => [...tasks].every((task) => task === attempt.task || !unlanded.includes(task));
    return (
      this.#takeIdle((desk) => desk.folder === folder) ??
      this.#revive(folder) ??
      this.#takeIdle((desk) => desk.tasks.has(attempt.task)) ??
      this.#takeIdle(isFree) ??
      (this.#idle.length > MOST_KEPT * agents ? this.#idle.shift() : undefined) ??
      this.#make(this.#worktrees, randomId("worker"))
    );
  }

  giveBack(desk: Desk): void {
    this.#idle.push(desk);
  }

  #takeIdle(test: (desk: Desk) => boolean): Desk | undefined {
    const index = this.#idle.findLastIndex(test);
    return index < 0 ? undefined : this.#idle.splice(index, 1)[0];
  }

  #make(worktrees: Worktrees, name: string): Desk {
    const folder = `${basename(worktrees.folder)}/${name}`;
    this.#folders.add(folder);
    return { worktree: new Worktree(worktrees, name), folder, tasks: new Set() };
  }

  /** Makes a worktree again where a run that has ended had it. */
  #revive(folder = ""): Desk | undefined {
    const [, run, name] = FOLDER.exec(folder) ?? [];
    if (!run || !name || this.#folders.has(folder)) return undefined;
    const worktrees = this.#revived.get(run) ?? this.#claim(run);
    return worktrees && this.#make(worktrees, name);
  }

  /** Whoever makes a run's folder has it. One that is there belongs to a run that is alive. */
  #claim(run: string): Worktrees | undefined {
    const folder = join(dirname(this.#worktrees.folder), run);
    try {
      mkdirSync(folder, { mode: 0o700 });
    } catch (error) {
      if (hasCode(error, "EEXIST", "ENOENT")) return undefined;
      throw error;
    }
    const worktrees = new RevivedWorktrees(this.#worktrees, folder);
    this.#revived.set(run, worktrees);
    const folders = [...this.#revived.values()].map((each) => each.folder);
    writeRecordFile(revivedRecord(worktrees.options.supervisor), folders);
    return worktrees;
  }
}

class RevivedWorktrees extends Worktrees {
  override readonly folder: string;
  override readonly sandbox: Sandbox;

  constructor({ options, sandbox }: Worktrees, folder: string) {
    super(options);
    this.folder = folder;
    this.sandbox = sandbox;
  }
}

/** Call once the work in them has been saved. It can be done twice. */
export async function removeRevivedWorktrees(supervisor: Supervisor): Promise<void> {
  for (const folder of readRecordFile<string[]>(revivedRecord(supervisor)) ?? []) await removeFolder(folder);
}

function revivedRecord({ records }: Supervisor): string {
  return join(records, "revived.json");
}
