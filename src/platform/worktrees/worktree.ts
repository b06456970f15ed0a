import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { fromStandardInput, splitNul } from "../git/git.ts";
import { changesBetween } from "../git/plumbing.ts";
import { pointerOf, trustedGitDirOf } from "../git/trusted-git-dir.ts";
import { agentEnvironment } from "../process/environment.ts";
import { writeRecordFile } from "../process/record-file.ts";
import type { ShellRequest, ShellResult } from "../process/shell.ts";
import { describeFailure } from "../process/shell.ts";
import { keptFolder } from "../project/attempt-files.ts";
import { Checkout } from "./checkout.ts";
import { restoreKeptFiles } from "./keeper.ts";
import type { Head } from "./own-repository.ts";
import { renewRepository } from "./own-repository.ts";
import { removeFolder } from "./remove-folder.ts";
import type { SavedWork, SaveOrder } from "./saved-work.ts";
import { orderPath, requireIntact, saveWork } from "./saved-work.ts";
import { fillSubmodules } from "./submodules.ts";
import type { Supplied } from "./supplied.ts";
import { among, copyFiles } from "./supplied.ts";
import type { Worktrees } from "./worktrees.ts";
import { worktreeRecords } from "./worktrees.ts";

/** Files whose change is likely to outdate what the set-up command installed. */
const MANIFEST =
  /(^|\/)(package\.json|[\w.-]*[.-]lock(\.\w+|b)?|go\.(mod|sum)|Cargo\.toml|pyproject\.toml|requirements[\w.-]*\.txt|Gemfile|composer\.json|pom\.xml|[\w.]*\.(gradle(\.kts)?|csproj)|\.gitmodules)$/;

interface SetUp extends Pick<Supplied, "made"> {
  commit: string;
  /** The same paths, with each wholly new folder as one. */
  spared: string[];
}

/** A whole checkout with a repository of its own. It is used again and again, since preparing one can cost more than the work. */
export class Worktree {
  readonly name: string;
  readonly checkout: Checkout;
  /** Submodules whose commits were nowhere to be had, and which are therefore empty. */
  missingSubmodules: string[] = [];
  readonly #pool: Worktrees;
  #setUp: SetUp | undefined;
  #copied: string[] = [];
  #hasSubmodules = true;
  #isUsed = false;

  constructor(pool: Worktrees, name: string) {
    this.name = name;
    this.#pool = pool;
    this.checkout = new Checkout(join(pool.folder, name), join(worktreeRecords(pool.options.supervisor), name));
  }

  get path(): string {
    return this.checkout.path;
  }

  /** Makes it hold exactly this commit, plus what the set-up command made. */
  async reset(head: Head): Promise<void> {
    const isReusable = this.#isUsed && existsSync(this.path) && trustedGitDirOf(this.path) !== undefined;
    // If this fails half-way, the next try starts from nothing.
    this.#isUsed = false;
    if (!isReusable) await this.#create();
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

  /** Copies the files and runs the command that the settings ask for, if it is due. Returns what went wrong. */
  async prepare(commit: string, signal: AbortSignal): Promise<string | undefined> {
    const { root, settings } = this.#pool.options;
    this.#copied = copyFiles(root, this.path, await this.#pool.filesToCopy());
    if (settings.setup === undefined || !(await this.#needsSetup(settings.setup, commit))) return undefined;
    this.#setUp = undefined;
    const result = await this.run({ command: settings.setup, signal });
    if (result.status !== 0) return describeFailure(`The set-up command \`${settings.setup}\``, result);
    this.#setUp = await this.#takeStock(commit);
    return undefined;
  }

  /** Runs a command of the user's or the project's here. */
  async run(
    request: Pick<ShellRequest, "command" | "signal" | "input"> & { env?: Record<string, string> },
  ): Promise<ShellResult> {
    const { supervisor, settings } = this.#pool.options;
    const env = agentEnvironment(request.env);
    // A command that had its folder taken away says nothing about the work.
    return supervisor
      .runShell({ ...request, env, cwd: this.path, totalMs: settings.verifyTimeout })
      .finally(() => requireIntact(this.path));
  }

  /** Puts a commit's changes on top of what is here. Returns the files in conflict, which have the usual markers. */
  async apply(commit: string): Promise<string[]> {
    const { checkout } = this;
    // The work may be what first tracks a file that has so far been copied or made.
    if (this.#supplied.length > 0) await this.#makeWayFor(commit);
    const picked = await checkout.tryGit(["cherry-pick", "--no-commit", commit]);
    const unmerged = picked.ok ? [] : splitNul(await checkout.git(["ls-files", "-z", "--unmerged"]));
    const conflicts = [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
    if (!picked.ok && conflicts.length === 0) throw new CoppiceError("git", `Cannot apply ${commit}: ${picked.stderr}`);
    if (conflicts.length > 0)
      await checkout.git(fromStandardInput("reset", "--quiet"), { input: conflicts.join("\0") });
    await this.#fillSubmodules();
    return conflicts;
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
      made: this.#setUp?.made ?? [],
      since: clockTick(records),
    };
    writeRecordFile(orderPath(records), whole);
    return () => saveWork({ root, stateDir: supervisor.stateDir }, records, whole);
  }

  get #supplied(): string[] {
    return [...this.#copied, ...(this.#setUp?.made ?? [])];
  }

  async #create(): Promise<void> {
    const { checkout } = this;
    this.#setUp = undefined;
    this.#pool.makeFolder();
    for (const folder of [checkout.path, checkout.records]) await removeFolder(folder);
    checkout.attach(this.#pool.options.repository.commonDir);
    writeFileSync(pointerOf(checkout.path), checkout.gitDir);
  }

  async #fill(checkout: Checkout, head: Head, isUsed: boolean): Promise<void> {
    const [seed] = await Promise.all([this.#pool.seedFor(checkout), checkout.switchTo(head.commit)]);
    if (isUsed) await this.#clean(checkout);
    renewRepository(checkout, seed, head);
  }

  async #clean(checkout: Checkout): Promise<void> {
    const { spared = [], made = [] } = this.#setUp ?? {};
    await checkout.clean(spared);
    if (spared.length === 0) return;
    // What an agent or a check added to a folder that the set-up made.
    const isMade = among(made);
    for (const { path } of await checkout.status())
      if (!isMade(checkout.prefix + path)) rmSync(join(checkout.path, path), { recursive: true, force: true });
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
      if (kind === "added" && isSupplied(path)) rmSync(join(this.path, path), { force: true, recursive: true });
  }

  /** What the set-up changed in tracked files is no part of anyone's work. */
  async #takeStock(commit: string): Promise<SetUp> {
    const isCopied = among(this.#copied);
    const setUp: SetUp = { commit, made: [], spared: [] };
    for (const checkout of this.checkout.all()) {
      await checkout.git(["reset", "--quiet", "--hard"]);
      const ours = (paths: string[]) => paths.map((path) => checkout.prefix + path).filter((path) => !isCopied(path));
      const collapsed = await checkout.git(["ls-files", "-z", "--others", "--directory", "--no-empty-directory"]);
      setUp.made = setUp.made.concat(ours((await checkout.status()).map(({ path }) => path)));
      setUp.spared = setUp.spared.concat(ours(splitNul(collapsed)));
    }
    return setUp;
  }

  async #needsSetup(command: string, commit: string): Promise<boolean> {
    if (!this.#setUp) return true;
    if (this.#setUp.commit === commit) return false;
    const changed = await changesBetween(this.path, this.#setUp.commit, commit);
    return changed.some(({ path, isSubmodule }) => isSubmodule || MANIFEST.test(path) || command.includes(path));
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
