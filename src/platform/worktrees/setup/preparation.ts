import { createHash } from "node:crypto";
import { existsSync, rmSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { splitNul } from "../../git/git.ts";
import { describeFailure, type ShellResult } from "../../process/shell.ts";
import type { Place } from "../../sandbox/place.ts";
import { removeWithEmptyFolders } from "../../store/disk.ts";
import type { Checkout } from "../checkout.ts";
import { statIn } from "../file-stats.ts";
import { besideWorktree } from "../places.ts";
import { among } from "../supplied.ts";
import type { Worktrees } from "../worktrees.ts";
import { writePythonRedirect } from "./python-redirect.ts";
import { redirectedVariables } from "./redirect.ts";
import { EVERYTHING, PROJECT_MANIFESTS, type SetupPlan, type SetupStep, stepName, stepsOnly } from "./step.ts";

/** A step that has been done in this worktree. */
interface Done {
  /** Names the step and the state of all that it depends on. */
  key: string;
  /** Files, and folders that end in `/`, from the top of the worktree. */
  made: string[];
  /** Of the package manager's own record, which changes when someone installs something else. */
  stamp: string;
  isBuild: boolean;
}

export type RunCommand = (command: string, folder: string) => Promise<ShellResult>;

const INSTALL_RECORDS = [".package-lock.json", ".modules.yaml", ".yarn-integrity"];

/** Keeps one worktree set up for the files that it has, and nothing in it that was built from other ones. */
export class Preparation {
  /** What commands in the worktree are given on top of the user's environment. */
  env: Record<string, string> = {};
  /** The names of the steps that the files call for. */
  stepNames: string[] = [];
  readonly #pool: Worktrees;
  readonly #checkout: Checkout;
  readonly #cache: Place["cache"];
  #done: Done[] = [];

  constructor(pool: Worktrees, checkout: Checkout, cache: Place["cache"]) {
    this.#cache = cache;
    this.#pool = pool;
    this.#checkout = checkout;
  }

  get made(): string[] {
    return this.#done.flatMap(({ made }) => made);
  }

  /** An agent may have built its own work over what was here. */
  distrustBuilds(): void {
    for (const done of this.#done) if (done.isBuild) done.key = "";
  }

  /** Does the steps that are due. Returns what went wrong. */
  async prepare(copied: string[], run: RunCommand, signal: AbortSignal): Promise<string | undefined> {
    const files = await this.#trackedFiles();
    const plan = await this.#plan(files);
    this.env = await this.#environment(plan);
    this.stepNames = plan.steps.map(stepName);

    const keys = plan.steps.map((step) => keyOf(step, files, this.#pool.sandbox.isOn));
    const stale = this.#done.findIndex(
      ({ key, made, stamp }, index) => key !== keys[index] || stamp !== this.#stampOf(made),
    );
    for (const path of (stale < 0 ? [] : this.#done.splice(stale)).flatMap(({ made }) => made))
      if (!files.has(path) && statIn(this.#checkout.path, path.replace(/\/$/, "")))
        removeWithEmptyFolders(this.#checkout.path, path);

    for (const [index, step] of [...plan.steps.entries()].slice(this.#done.length)) {
      const key = keys[index] ?? "";
      const perform = () => this.#perform(step, run, signal);
      const problem = await (step.isShared && step.outputs
        ? this.#pool.packages.provide(key, this.#checkout.path, step.outputs, perform)
        : perform());
      if (problem) return problem;
      const made = await this.#takeStock(step, copied);
      this.#done.push({ key, made, stamp: this.#stampOf(made), isBuild: step.dependsOn === EVERYTHING });
    }
    return undefined;
  }

  async #perform(step: SetupStep, run: RunCommand, signal: AbortSignal): Promise<string | undefined> {
    const { name, command, folder } = step;
    const text = typeof command === "string" ? command : await command();
    if (text === undefined) return undefined;
    const caches = { cache: this.#cache, ownCache: besideWorktree(this.#checkout.path).ownCache };
    const download = () => this.#pool.downloads.fetchFor(step, caches, signal);
    // With a list of hosts the registry may be out of reach, and an install would be slow to give up.
    if (this.#pool.options.settings.sandbox?.network) await download();
    let result = await run(text, folder);
    if (result.status !== 0 && (await download())) result = await run(step.download?.installCommand ?? text, folder);
    return result.status !== 0 ? describeFailure(`The set-up command \`${name}\``, result) : undefined;
  }

  /** With their object ids. Nothing is read if the project has nothing to set up. */
  async #trackedFiles(): Promise<Map<string, string>> {
    const { folders } = await this.#pool.survey();
    const hasManifest = PROJECT_MANIFESTS.some((name) => existsSync(join(this.#checkout.path, name)));
    if (!hasManifest && folders.length === 0 && this.#pool.options.settings.setup === undefined) return new Map();
    const entries = splitNul(await this.#checkout.git(["ls-files", "--stage", "-z"]));
    return new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, entry.indexOf("\t"))]));
  }

  async #plan(files: Map<string, string>): Promise<SetupPlan> {
    const { root, settings } = this.#pool.options;
    const { folders, hasPython } = await this.#pool.survey();
    if (files.size === 0 && !hasPython && settings.setup === undefined) return stepsOnly();
    const { path } = this.#checkout;
    const redirect = writePythonRedirect(this.#pythonFolder, this.#pool.checkouts, path);
    const site = {
      path,
      root,
      files: new Set(files.keys()),
      redirect,
      has: (program: string) => this.#pool.hasProgram(program),
    };
    return (await import("./plan.ts")).planSetupOf(site, ["", ...folders], settings);
  }

  async #environment({ bins, env }: SetupPlan): Promise<Record<string, string>> {
    const redirected = redirectedVariables(this.#pool.checkouts, this.#checkout.path);
    const before = (name: string, ...first: string[]) =>
      [...first, redirected[name] ?? process.env[name]].filter(Boolean).join(delimiter);
    const python = (await this.#pool.survey()).hasPython && { PYTHONPATH: before("PYTHONPATH", this.#pythonFolder) };
    return { ...redirected, ...env, ...python, PATH: before("PATH", ...bins) };
  }

  /** What a step changed in tracked files is no part of anyone's work, and is undone. */
  async #takeStock({ outputs }: SetupStep, copied: string[]): Promise<string[]> {
    const isKnown = among([...this.made, ...copied, ...(outputs ?? [])]);
    const made = outputs?.filter((folder) => existsSync(join(this.#checkout.path, folder))) ?? [];
    for (const checkout of this.#checkout.all()) {
      await checkout.git(["checkout-index", "--all", "--force", "-u"]);
      for (const { path, state } of await checkout.status()) {
        if ((state !== "untracked" && state !== "ignored") || isKnown(checkout.prefix + path)) continue;
        // Whatever else an install makes may be a build, which the steps after it make again.
        if (outputs) rmSync(join(checkout.path, path), { recursive: true, force: true });
        else made.push(checkout.prefix + path);
      }
    }
    return made;
  }

  #stampOf(made: string[]): string {
    const timeOf = (path: string) => statSync(join(this.#checkout.path, path), { throwIfNoEntry: false })?.mtimeMs;
    const folders = made.filter((path) => path.endsWith("/"));
    return folders
      .map((folder) => [timeOf(folder) !== undefined, ...INSTALL_RECORDS.map((name) => timeOf(folder + name))])
      .join();
  }

  get #pythonFolder(): string {
    return besideWorktree(this.#checkout.path).python;
  }
}

function keyOf(
  { name, folder, command, dependsOn }: SetupStep,
  files: Map<string, string>,
  isConfined: boolean,
): string {
  const hash = createHash("sha256").update(
    JSON.stringify([name, folder, `${command}`, process.version, process.platform, process.arch, isConfined]),
  );
  for (const [path, id] of files) if (dependsOn(path)) hash.update(`${id} ${path}\0`);
  return hash.digest("hex").slice(0, 32);
}
