import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { randomId } from "../../../model/ids.ts";
import { cacheFolder } from "../../project/paths.ts";
import { removeFolder } from "../../store/remove-folder.ts";
import { statIn } from "../file-stats.ts";

/** The sets of packages that were used most lately are kept. */
const MOST_ENTRIES = 6;
const ABANDONED_MS = 24 * 60 * 60_000;

/** Installed third-party packages, by what they depend on. Each worktree gets a copy, so none can spoil another's. */
export class PackageCache {
  readonly #folder = cacheFolder("coppice-packages");
  /** Worktrees that want the same packages at once wait for one of them to install. */
  readonly #installs = new Map<string, Promise<unknown>>();

  /** Puts these folders into the worktree. `install` makes them there if need be, and returns what went wrong. */
  async provide(
    key: string,
    worktree: string,
    folders: string[],
    install: () => Promise<string | undefined>,
  ): Promise<string | undefined> {
    const entry = join(this.#folder, key);
    await this.#installs.get(key);
    if (existsSync(entry) && (await this.#restore(entry, worktree, folders))) return undefined;
    if (this.#installs.has(key)) return this.provide(key, worktree, folders, install);

    const installing = install().then(async (problem) => {
      if (problem === undefined) await this.#store(entry, worktree, folders);
      return problem;
    });
    this.#installs.set(
      key,
      installing.catch(() => {}).finally(() => this.#installs.delete(key)),
    );
    return installing;
  }

  /** False if the entry was removed meanwhile, in which case the copy may lack anything. */
  async #restore(entry: string, worktree: string, folders: string[]): Promise<boolean> {
    try {
      utimesSync(entry, new Date(), new Date());
      await copyFolders(entry, worktree, folders);
      if (existsSync(join(entry, "whole"))) return true;
    } catch {
      // Installing gives the same.
    }
    await Promise.all([entry, ...folders.map((folder) => join(worktree, folder))].map(removeFolder));
    return false;
  }

  /** A cache that cannot be written costs only time. */
  async #store(entry: string, worktree: string, folders: string[]): Promise<void> {
    const partial = join(this.#folder, `.${randomId("new")}`);
    try {
      mkdirSync(partial, { recursive: true, mode: 0o700 });
      await copyFolders(worktree, partial, folders);
      writeFileSync(join(partial, "whole"), "");
      renameSync(partial, entry);
      await this.#evict();
    } catch {
      await removeFolder(partial);
    }
  }

  async #evict(): Promise<void> {
    const entries = readdirSync(this.#folder).map((name) => ({
      name,
      usedAt: statSync(join(this.#folder, name)).mtimeMs,
    }));
    const whole = entries.filter(({ name }) => !name.startsWith(".")).sort((a, b) => b.usedAt - a.usedAt);
    const abandoned = entries.filter(({ name, usedAt }) => name.startsWith(".") && usedAt < Date.now() - ABANDONED_MS);
    for (const { name } of [...whole.slice(MOST_ENTRIES), ...abandoned]) {
      // Under another name first, so that nobody takes half of it for the whole.
      const doomed = join(this.#folder, `.${randomId("old")}`);
      renameSync(join(this.#folder, name), doomed);
      await removeFolder(doomed);
    }
  }
}

/** `cp` shares blocks where the file system can, and is several times faster than Node's own copy. */
async function copyFolders(from: string, to: string, folders: string[]): Promise<void> {
  const flags = process.platform === "darwin" ? ["-cRPp"] : ["-RPp"];
  for (const folder of folders.map((each) => each.replace(/\/$/, "")).filter((each) => statIn(from, each))) {
    mkdirSync(dirname(join(to, folder)), { recursive: true });
    await promisify(execFile)(process.platform === "darwin" ? "/bin/cp" : "cp", [
      ...flags,
      join(from, folder),
      join(to, folder),
    ]);
  }
}
