import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Setting } from "../git/config.ts";
import type { GitOptions, GitResult } from "../git/git.ts";
import { changesBetween } from "../git/plumbing.ts";
import { pointerOf, trustedGitDirOf } from "../git/trusted-git-dir.ts";
import { writeRecordFile } from "../process/record-file.ts";
import type { ShellRequest, ShellResult } from "../process/shell.ts";
import { keptFolder } from "../project/attempt-files.ts";
import type { Place } from "../sandbox/place.ts";
import { removeFolder } from "../store/remove-folder.ts";
import { applyCommit } from "./apply.ts";
import { Checkout } from "./checkout.ts";
import { confiningMergeDrivers, runFiltersIn } from "./drivers.ts";
import { foldersOf, statIn, statOf } from "./file-stats.ts";
import { restoreKeptFiles } from "./keeper.ts";
import type { Overlap } from "./overlaps.ts";
import { type Head, removeRepository, renewRepository } from "./own-repository.ts";
import { besideWorktree, placeOf } from "./places.ts";
import { orderPath, requireIntact, type SavedWork, type SaveOrder, saveWork } from "./saved-work.ts";
import { reservePorts } from "./setup/ports.ts";
import { Preparation } from "./setup/preparation.ts";
import { fillSubmodules } from "./submodules.ts";
import { among, copyFiles } from "./supplied.ts";
import { type Worktrees, worktreeRecords } from "./worktrees.ts";

export interface CommandRequest extends Pick<ShellRequest, "command" | "signal" | "input"> {
  env?: Record<string, string>;
  /** From the top of the worktree. */
  folder?: string;
  /** Files of the user's that it needs. */
  readable?: string[];
}

const MOST_SPARED = 500;

/** A whole checkout with a repository of its own. It is used again and again, since preparing one can cost more than the work. */
export class Worktree {
  readonly name: string;
  readonly checkout: Checkout;
  /** Submodules whose commits were nowhere to be had, and which are therefore empty. */
  missingSubmodules: string[] = [];
  readonly #pool: Worktrees;
  readonly #cache: Place["cache"];
  #preparation: Preparation;
  #drivers: Setting[] = [];
  #port: number | undefined;
  #copied: string[] = [];
  #hasSubmodules = true;
  #isUsed = false;

  constructor(pool: Worktrees, name: string, cache: Place["cache"] = "agents", checkout?: Checkout) {
    this.#cache = cache;
    this.name = name;
    this.#pool = pool;
    this.checkout =
      checkout ?? new Checkout(join(pool.folder, name), join(worktreeRecords(pool.options.supervisor), name));
    this.#preparation = new Preparation(pool, this.checkout, cache);
  }

  get path(): string {
    return this.checkout.path;
  }

  /** What an agent or a command here is given on top of the user's environment. */
  get env(): Record<string, string> {
    return { ...this.#preparation.env, COPPICE_PORT: `${this.#port}` };
  }

  /** What the sandbox gives a program here. */
  get place(): Place {
    const { setup, verify } = this.#pool.options.settings;
    return { ...placeOf(this.checkout, this.#cache), commands: [setup ?? [], verify ?? []].flat() };
  }

  get setupSteps(): string[] {
    return this.#preparation.stepNames;
  }

  /** Makes it hold exactly this commit, plus what setting it up made. */
  async reset(head: Head): Promise<void> {
    const isReusable = this.#isUsed && existsSync(this.path) && trustedGitDirOf(this.path) !== undefined;
    // If this fails half-way, the next try starts from nothing.
    this.#isUsed = false;
    if (!isReusable) await this.#create();
    this.#port ??= await this.#reservePorts();
    try {
      await this.#fill(this.checkout, head, isReusable);
      await this.#fillSubmodules();
    } catch (error) {
      // What its last user left, such as a read-only folder, is no fault of the next.
      if (isReusable) return this.reset(head);
      throw error;
    }
    this.#isUsed = true;
  }

  /** Forgets whatever has been written in its `.git`, and in its submodules'. */
  async renewRepositories(head: Head): Promise<void> {
    for (const checkout of this.checkout.all()) {
      const at = checkout.prefix ? { commit: await checkout.git(["rev-parse", "HEAD"]), branches: [] } : head;
      renewRepository(checkout, await this.#pool.seedFor(checkout), at);
    }
  }

  /** Copies the user's files and does whatever setting up is due, for the files as they are staged. Returns what went wrong. */
  async prepare(signal: AbortSignal): Promise<string | undefined> {
    this.#copied = copyFiles(this.#pool.options.root, this.path, await this.#pool.filesToCopy());
    return this.#preparation.prepare(this.#copied, (command, folder) => this.run({ command, folder, signal }), signal);
  }

  /** Adds a file that is no part of the work. Call it after `prepare`. False if anything is in its way. */
  supply(path: string, text: string): boolean {
    const isFree = foldersOf(path).every((folder) => statOf(join(this.path, folder))?.isDirectory() ?? true);
    if (!isFree || statIn(this.path, path)) return false;
    mkdirSync(dirname(join(this.path, path)), { recursive: true });
    writeFileSync(join(this.path, path), text, { flag: "wx" });
    this.#copied = [...this.#copied, path];
    return true;
  }

  /** Runs a command of the user's or the project's here, in the sandbox. */
  async run({ readable = [], ...request }: CommandRequest): Promise<ShellResult> {
    const { sandbox, options } = this.#pool;
    const { supervisor, settings } = options;
    const { place } = this;
    const env = sandbox.environment({ ...this.env, ...request.env });
    const enclose = sandbox.enclose({ ...place, readable: [...place.readable, ...readable] });
    // A command that had its folder taken away says nothing about the work.
    return supervisor
      .runShell({
        ...request,
        env,
        enclose,
        cwd: join(this.path, request.folder ?? ""),
        totalMs: settings.verifyTimeout,
      })
      .finally(() => requireIntact(this.path));
  }

  /** Puts a commit's changes on top of what is here. Returns the files that both have changed. */
  async apply(commit: string): Promise<Overlap[]> {
    // The work may be what first tracks a file that has so far been copied or made.
    if (this.#supplied.length > 0) await this.#makeWayFor(commit);
    const overlaps = await applyCommit(this, commit);
    await this.#fillSubmodules();
    return overlaps;
  }

  /** Runs a git command that merges. Any merge driver of the user's runs in the sandbox. */
  merge(args: string[], options?: GitOptions): Promise<GitResult> {
    const { sandbox } = this.#pool;
    const { checkout } = this;
    const site = {
      drivers: this.#drivers,
      enclose: sandbox.enclose(this.place),
      env: sandbox.environment(this.env),
      records: checkout.records,
    };
    return confiningMergeDrivers(site, (flags) => checkout.tryGit([...flags, ...args], options));
  }

  restoreKept(attempt: string): void {
    restoreKeptFiles(keptFolder(this.#pool.options.supervisor, attempt), this.path);
  }

  /** Call before an agent starts. Whether or not its run lives, the work is then saved. */
  expectWork(order: Pick<SaveOrder, "attempt" | "base" | "refs" | "protect">): () => Promise<SavedWork> {
    const { root, supervisor } = this.#pool.options;
    const { records } = this.checkout;
    const whole = {
      ...order,
      worktree: this.path,
      copied: this.#copied,
      made: this.#preparation.made,
      since: clockTick(records),
    };
    writeRecordFile(orderPath(records), whole);
    this.#preparation.distrustBuilds();
    return () => saveWork({ root, stateDir: supervisor.stateDir }, records, whole);
  }

  get #supplied(): string[] {
    return [...this.#copied, ...this.#preparation.made];
  }

  async #create(): Promise<void> {
    const { checkout } = this;
    this.#preparation = new Preparation(this.#pool, checkout, this.#cache);
    // Each time, since the user may clear their cache whenever they like.
    mkdirSync(this.#pool.folder, { recursive: true, mode: 0o700 });
    for (const folder of [checkout.path, checkout.records]) await removeFolder(folder);
    checkout.attach(this.#pool.options.repository.commonDir);
    writeFileSync(pointerOf(checkout.path), checkout.gitDir);
    const { environments, ownCache } = besideWorktree(checkout.path);
    for (const folder of [environments, ownCache]) mkdirSync(folder, { recursive: true });
  }

  async #fill(checkout: Checkout, head: Head, isUsed: boolean): Promise<void> {
    const seed = await this.#pool.seedFor(checkout);
    if (checkout === this.checkout) this.#drivers = seed.drivers;
    if (this.#pool.sandbox.isOn) runFiltersIn(this.#pool.options.root, checkout, seed.drivers);
    // Whatever this leaves is removed with the renewal.
    const removal = removeRepository(checkout).catch(() => {});
    try {
      await checkout.switchTo(head.commit);
      if (isUsed) await this.#clean(checkout);
    } finally {
      await removal;
    }
    renewRepository(checkout, seed, head);
  }

  async #clean(checkout: Checkout): Promise<void> {
    const { made } = this.#preparation;
    // There may be more files than a command line holds, so git spares whole folders and the rest is done here.
    await checkout.clean(
      made.length > MOST_SPARED ? [...new Set(made.map((path) => path.replace(/\/.+/, "/")))] : made,
    );
    if (made.length <= MOST_SPARED) return;
    const isMade = among(made);
    for (const { path } of await checkout.status())
      if (!isMade(checkout.prefix + path)) rmSync(join(checkout.path, path), { recursive: true, force: true });
  }

  async #reservePorts(): Promise<number> {
    const { first, lock } = await reservePorts();
    this.#pool.options.supervisor.hold(lock);
    return first;
  }

  async #fillSubmodules(): Promise<void> {
    if (!this.#hasSubmodules && !existsSync(join(this.path, ".gitmodules"))) return;
    this.missingSubmodules = await fillSubmodules(this.checkout, this.#pool.submoduleSources, (submodule, commit) =>
      this.#fill(submodule, { commit, branches: [] }, true),
    );
    this.#hasSubmodules = this.checkout.submodulePaths().length > 0;
    for (const path of this.missingSubmodules)
      this.#pool.options.warn(
        `The submodule ${path} cannot be fetched, so it is empty in worktrees. Try "git submodule update --init".`,
      );
  }

  async #makeWayFor(commit: string): Promise<void> {
    const isSupplied = among(this.#supplied);
    for (const { path, kind } of await changesBetween(this.path, `${commit}^`, commit))
      if (kind === "added" && isSupplied(path) && statIn(this.path, path))
        rmSync(join(this.path, path), { force: true, recursive: true });
  }
}

/** A time by the file system's clock that no file has passed yet, and that every later change will have. */
function clockTick(folder: string): number {
  const probe = join(folder, "clock");
  const touch = () => {
    writeFileSync(probe, "tick");
    return statSync(probe).ctimeMs;
  };
  const now = touch();
  // Where it counts whole seconds, an agent takes longer than that to start.
  for (const deadline = Date.now() + 20; touch() === now && Date.now() < deadline; );
  return now;
}
