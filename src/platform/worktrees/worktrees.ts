import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf } from "../../model/errors.ts";
import type { Repository } from "../git/repository.ts";
import { isInstalled } from "../process/installed.ts";
import { readRecordFile, writeRecordFile } from "../process/record-file.ts";
import type { Supervisor } from "../process/supervisor.ts";
import { cacheFolder } from "../project/paths.ts";
import type { Settings } from "../project/settings.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { removeFolder } from "../store/remove-folder.ts";
import type { Checkout } from "./checkout.ts";
import { type RepositorySeed, readSeed } from "./own-repository.ts";
import { orderPath, type SavedWork, type SaveOrder, saveWork } from "./saved-work.ts";
import { Downloads } from "./setup/downloads.ts";
import { PackageCache } from "./setup/package-cache.ts";
import { type Survey, surveyCheckout } from "./setup/survey.ts";
import { SubmoduleSources } from "./submodules.ts";
import { filesToCopy } from "./supplied.ts";

export interface WorktreesOptions {
  /** The user's checkout. */
  root: string;
  repository: Repository;
  settings: Pick<
    Settings,
    "setup" | "setupInputs" | "copy" | "verify" | "verifyTimeout" | "worktrees" | "sandbox" | "passEnv"
  >;
  supervisor: Supervisor;
  warn(message: string): void;
}

/** What became of the work in a worktree that a dead supervisor left. */
export type RescuedWork = { attempt: string } & (SavedWork | { problem: string });

/** What the worktrees of one run or worker have in common. */
export class Worktrees {
  readonly options: WorktreesOptions;
  /** Outside the checkout, whose test runners and editors would crawl it, and outside `.git`, where several find no files. */
  readonly folder: string;
  readonly submoduleSources: SubmoduleSources;
  readonly packages = new PackageCache();
  readonly downloads = new Downloads(this);
  readonly sandbox: Sandbox;
  readonly #programs = new Map<string, boolean>();
  #survey: Promise<Survey> | undefined;
  readonly #seeds = new Map<string, Promise<RepositorySeed>>();
  #filesToCopy: Promise<string[]> | undefined;

  constructor(options: WorktreesOptions) {
    const { root, settings, supervisor } = options;

    const parent = resolve(root, settings.worktrees?.replace(/^~(?=\/|$)/, homedir) ?? cacheFolder("coppice"));
    mkdirSync(parent, { recursive: true });
    this.options = options;
    this.sandbox = new Sandbox(options);
    this.folder = join(realpathSync(parent), `${basename(root).replace(/\W+/g, "-")}-${supervisor.id}`);
    this.submoduleSources = new SubmoduleSources(root, supervisor.stateDir);
    recordFolder(supervisor, this.folder);
  }

  /** The user's checkouts, from which no worktree may load the project's code. */
  get checkouts(): string[] {
    return [...new Set([this.options.root, this.options.repository.checkout])];
  }

  survey(): Promise<Survey> {
    this.#survey ??= surveyCheckout(this.options.root, this.options.settings.verify);
    return this.#survey;
  }

  hasProgram(program: string): boolean {
    if (!this.#programs.has(program)) this.#programs.set(program, isInstalled(program));
    return this.#programs.get(program) === true;
  }

  seedFor(checkout: Checkout): Promise<RepositorySeed> {
    const { source } = checkout;
    const seed = this.#seeds.get(source) ?? readSeed(checkout);
    this.#seeds.set(source, seed);
    seed.catch(() => this.#seeds.delete(source));
    return seed;
  }

  filesToCopy(): Promise<string[]> {
    const { root, settings, warn } = this.options;
    const expand = async (pattern: string) => {
      const files = await filesToCopy(root, pattern);
      if (files.length === 0) warn(`Nothing is copied for "${pattern}" under copy: it matches no untracked file.`);
      return files;
    };
    this.#filesToCopy ??= Promise.all(settings.copy.map(expand)).then((files) => [...new Set(files.flat())]);
    return this.#filesToCopy;
  }
}

export function recordFolder(supervisor: Supervisor, folder: string): void {
  writeRecordFile(folderRecord(supervisor), folder);
}

/** Holds a folder of records for each of the supervisor's worktrees. */
export function worktreeRecords(supervisor: Supervisor): string {
  return join(supervisor.records, "worktrees");
}

/** Saves the work of agents that were cut short, and then removes all the supervisor's worktrees. It can be done twice. */
export async function removeWorktrees(root: string, supervisor: Supervisor): Promise<RescuedWork[]> {
  const all = worktreeRecords(supervisor);
  const rescued: RescuedWork[] = [];
  for (const records of existsSync(all) ? readdirSync(all).map((name) => join(all, name)) : []) {
    const order = readRecordFile<SaveOrder>(orderPath(records));
    if (!order) continue;
    // Only this attempt's own git can have left a lock on its refs.
    const commonDir = dirname(supervisor.stateDir);
    for (const lock of order.refs.map((ref) => join(commonDir, `${ref}.lock`))) if (existsSync(lock)) rmSync(lock);
    const saving = saveWork({ root, stateDir: supervisor.stateDir }, records, order);
    rescued.push({ attempt: order.attempt, ...(await saving.catch((error) => ({ problem: messageOf(error) }))) });
  }
  const folder = readRecordFile<string>(folderRecord(supervisor));
  if (folder) await removeFolder(folder);
  return rescued;
}

function folderRecord(supervisor: Supervisor): string {
  return join(supervisor.records, "folder.json");
}
