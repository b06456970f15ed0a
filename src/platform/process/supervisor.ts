import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { randomId } from "../../model/ids.ts";
import type { ProcessIdentity } from "../../model/process.ts";
import { removeFolderSync } from "../store/remove-folder.ts";
import { lockOf, supervisorsFolder } from "./liveness.ts";
import { type Lock, takeLock } from "./lock.ts";
import { endAgent, isAlive } from "./processes.ts";
import { Reaper } from "./reaper.ts";
import { readRecordFile, writeRecordFile } from "./record-file.ts";
import { runShell, type ShellRequest, type ShellResult } from "./shell.ts";

export interface ProcessRecord {
  leader: ProcessIdentity;
  /** A `landing` moves the user's branch and files, so it is left to finish. */
  kind: "agent" | "command" | "landing";
}

const LANDING_WAIT_MS = 60_000;
/** A socket's whole path must be under about a hundred bytes. */
const LONGEST_PARENT = 32;

/**
 * Answers for the programs that one run, worker, planner or session starts. It is alive while it holds its lock,
 * and records each program before that begins, so that whoever takes it over can end what is left.
 */
export class Supervisor {
  readonly id: string;
  readonly stateDir: string;
  /** A folder for whatever else must be known if this process dies. It goes when the supervisor closes. */
  readonly records: string;
  readonly #lock: Lock;
  readonly #held: Lock[] = [];
  readonly #reaper = new Reaper();

  private constructor(stateDir: string, id: string, lock: Lock) {
    this.id = id;
    this.stateDir = stateDir;
    this.records = join(supervisorsFolder(stateDir), id);
    this.#lock = lock;
    mkdirSync(this.#processes, { recursive: true });
  }

  /** Its folder is locked before it gets its name, so that nobody takes it for a dead one's. */
  static start(stateDir: string, id: string): Supervisor {
    const hidden = join(supervisorsFolder(stateDir), `.${id}`);
    mkdirSync(hidden, { recursive: true, mode: 0o700 });
    const lock = takeLock(lockOf(hidden));
    if (!lock) throw new Error(`Two supervisors are called ${id}.`);
    renameSync(hidden, join(supervisorsFolder(stateDir), id));
    return new Supervisor(stateDir, id, lock);
  }

  /** Stands in for one that has died. Undefined if it is alive, or someone else is clearing up after it. */
  static takeOver(stateDir: string, id: string): Supervisor | undefined {
    const records = join(supervisorsFolder(stateDir), id);
    mkdirSync(records, { recursive: true, mode: 0o700 });
    try {
      const lock = takeLock(lockOf(records));
      return lock && new Supervisor(stateDir, id, lock);
    } catch (error) {
      if (existsSync(records)) throw error;
      return undefined;
    }
  }

  /** Has the group that `work` starts on record for as long as it runs. */
  async track<T>(
    kind: ProcessRecord["kind"],
    work: (onStart: (leader: ProcessIdentity) => void) => Promise<T>,
  ): Promise<T> {
    const leaders: ProcessIdentity[] = [];
    try {
      return await work((leader) => {
        leaders.push(leader);
        this.record({ leader, kind });
        if (kind !== "landing") this.#reaper.watch(leader.pid);
      });
    } finally {
      for (const { pid } of leaders) {
        this.#reaper.forget(pid);
        rmSync(join(this.#processes, `${pid}`), { force: true });
      }
    }
  }

  record(process: ProcessRecord): void {
    writeRecordFile(join(this.#processes, `${process.leader.pid}`), process);
  }

  runShell(request: ShellRequest, kind: ProcessRecord["kind"] = "command"): Promise<ShellResult> {
    return this.track(kind, (onStart) => runShell({ ...request, onStart }));
  }

  /** A private folder whose path is short enough for sockets. It goes when the supervisor closes. */
  get temporary(): string {
    const known = readRecordFile<string>(this.#temporaryRecord);
    const folder =
      known ?? join(realpathSync(tmpdir().length > LONGEST_PARENT ? "/tmp" : tmpdir()), randomId("coppice"));
    if (!known) writeRecordFile(this.#temporaryRecord, folder);
    // Each time, since systems clear old files away.
    if (!known || !existsSync(folder)) mkdirSync(folder, { mode: 0o700 });
    return folder;
  }

  /** Keeps another lock for as long as it lives. */
  hold(lock: Lock): void {
    this.#held.push(lock);
  }

  async endProcesses(): Promise<void> {
    const paths = readdirSync(this.#processes).map((name) => join(this.#processes, name));
    await Promise.all(paths.flatMap((path) => readRecordFile<ProcessRecord>(path) ?? []).map(endProcess));
    for (const path of paths) rmSync(path, { force: true });
  }

  /** Forgets all that it has recorded. */
  close(): void {
    const temporary = readRecordFile<string>(this.#temporaryRecord);
    if (temporary) removeFolderSync(temporary);
    rmSync(this.records, { recursive: true, force: true, maxRetries: 3 });
    this.abandon();
  }

  /** Leaves its records for another to take over. */
  abandon(): void {
    this.#reaper.close();
    for (const lock of [...this.#held, this.#lock]) lock.release();
  }

  get #temporaryRecord(): string {
    return join(this.records, "temporary.json");
  }

  get #processes(): string {
    return join(this.records, "processes");
  }
}

/** Ends its processes, clears up and closes it. If that fails, whoever takes it over tries again. */
export async function windUp<T>(supervisor: Supervisor, clearUp: () => Promise<T>): Promise<T> {
  let result: T;
  try {
    await supervisor.endProcesses();
    result = await clearUp();
  } catch (error) {
    supervisor.abandon();
    throw error;
  }
  supervisor.close();
  return result;
}

async function endProcess({ leader, kind }: ProcessRecord): Promise<void> {
  const deadline = Date.now() + LANDING_WAIT_MS;
  while (kind === "landing" && isAlive(leader) && Date.now() < deadline) await sleep(25);
  await endAgent(leader);
}
