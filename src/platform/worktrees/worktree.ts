import { cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type GitOptions, git, splitNul, tryGit } from "../git/git.ts";
import { gitDirOf } from "../git/repository.ts";
import { describeFailure, type ProcessLedger, runTracked } from "../process/commands.ts";
import { agentEnvironment } from "../process/environment.ts";
import type { Settings } from "../project/settings.ts";

export interface WorktreeOptions {
  /** The user's checkout, which files are copied from. */
  root: string;
  settings: Pick<Settings, "setup" | "copy" | "verifyTimeout">;
  ledger: ProcessLedger;
}

/** Coppice's own housekeeping is no event for the user's hooks, and no time to collect garbage or learn merges. */
export const QUIETLY = [
  "core.hooksPath=/dev/null",
  "maintenance.auto=false",
  "rerere.enabled=false",
  "core.fsmonitor=false",
].flatMap((setting) => ["-c", setting]);

/** Files whose change is likely to outdate what the set-up command installed. */
const MANIFEST =
  /(^|\/)(package\.json|[\w.-]*[.-]lock(\.\w+|b)?|go\.(mod|sum)|Cargo\.toml|pyproject\.toml|requirements[\w.-]*\.txt|Gemfile|composer\.json|pom\.xml|[\w.]*\.(gradle(\.kts)?|csproj)|\.gitmodules)$/;

const LEFTOVERS = ["index.lock", "HEAD.lock", "rebase-merge", "rebase-apply", "sequencer"];

/** A git worktree that is used again and again, since preparing one can cost far more than the work done in it. */
export class Worktree {
  readonly path: string;
  readonly #options: WorktreeOptions;
  /** The commit that the set-up command last ran on, and the untracked paths that it made. */
  #prepared: { commit: string; paths: string[] } | undefined;
  #dirty = false;

  constructor(path: string, options: WorktreeOptions) {
    this.path = path;
    this.#options = options;
  }

  git(args: string[], options?: GitOptions): Promise<string> {
    return git(this.path, [...QUIETLY, ...args], options);
  }

  /** Makes it hold exactly `commit`, on `branch` if one is given, plus what the set-up command made. */
  async reset(commit: string, branch?: string): Promise<void> {
    const head = branch === undefined ? ["--detach"] : ["-B", branch];
    if (gitDirOf(this.path)) {
      this.removeLeftovers();
      await this.git(["checkout", "--quiet", "--force", ...head, commit]);
      if (this.#dirty) await this.#clean();
    } else {
      rmSync(this.path, { recursive: true, force: true });
      await git(this.#options.root, [...QUIETLY, "worktree", "add", "--quiet", "--force", ...head, this.path, commit]);
      this.#prepared = undefined;
    }
  }

  /** Copies the files and runs the command that the settings ask for, if it is due. Returns what went wrong. */
  async prepare(commit: string, signal: AbortSignal): Promise<string | undefined> {
    const { root, settings, ledger } = this.#options;
    this.#dirty = true;
    for (const path of settings.copy) {
      // A file that git tracks is already there as the commit has it, which is what must be checked.
      if (existsSync(join(root, path)))
        cpSync(join(root, path), join(this.path, path), { recursive: true, force: false, dereference: true });
    }
    if (settings.setup === undefined || !(await this.#needsSetup(settings.setup, commit))) return undefined;

    this.#prepared = undefined;
    const request = {
      command: settings.setup,
      cwd: this.path,
      env: agentEnvironment(),
      signal,
      totalMs: settings.verifyTimeout,
    };
    const result = await runTracked(ledger, request);
    if (result.status !== 0) return describeFailure(`The set-up command \`${settings.setup}\``, result);
    // What it changed in tracked files is no part of anyone's work.
    await this.git(["reset", "--quiet", "--hard"]);
    const made = splitNul(await this.git(["ls-files", "-z", "--others", "--directory", "--no-empty-directory"]));
    this.#prepared = { commit, paths: made.filter((path) => !settings.copy.includes(path.replace(/\/$/, ""))) };
    return undefined;
  }

  /** Paths that are here to make the project work, and must never be committed. */
  get furnishings(): string[] {
    return [...this.#options.settings.copy, ...(this.#prepared?.paths ?? [])];
  }

  /** Moves the files out of the run's folder, which will be removed. Returns where they now are. */
  setAside(name: string): string {
    const path = `${dirname(this.path)}-${name}`;
    renameSync(this.path, path);
    rmSync(join(path, ".git"), { force: true, recursive: true });
    return path;
  }

  /** Undoes what a killed or careless program left half done in git. Nothing may be running here. */
  removeLeftovers(): void {
    const gitDir = gitDirOf(this.path);
    for (const name of gitDir ? LEFTOVERS : []) rmSync(join(gitDir ?? "", name), { recursive: true, force: true });
  }

  async #clean(): Promise<void> {
    const spared = (this.#prepared?.paths ?? []).map((path) => `--exclude=/${path.replace(/[\\*?[\] ]/g, "\\$&")}`);
    await this.git(["clean", "--quiet", "-ffdx", ...spared]);
    this.#dirty = false;
  }

  async #needsSetup(command: string, commit: string): Promise<boolean> {
    if (!this.#prepared) return true;
    if (this.#prepared.commit === commit) return false;
    const changed = await tryGit(this.path, ["diff-tree", "-r", "-z", "--name-only", this.#prepared.commit, commit]);
    return !changed.ok || splitNul(changed.stdout).some((path) => MANIFEST.test(path) || command.includes(path));
  }
}
