import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { type GitOptions, type GitResult, git, QUIETLY, splitNul, tryGit } from "../git/git.ts";
import { commonDirOf } from "../git/repository.ts";
import { overridesOf } from "../git/trusted-git-dir.ts";
import { statIn } from "./file-stats.ts";

/** A path that differs from the commit which is checked out. One that ends in `/` is a folder. */
export interface PathStatus {
  path: string;
  /** A name need not be valid UTF-8, so git is given these. */
  bytes: Buffer;
  state: "untracked" | "ignored" | "deleted" | "changed";
}

/** Whatever the user's own checkout does, this one is whole, and git looks at every file in it. */
const WHOLE = [
  "core.sparseCheckout",
  "core.splitIndex",
  "core.ignoreStat",
  "core.untrackedCache",
  "index.sparse",
  "submodule.recurse",
].flatMap((setting) => ["-c", `${setting}=false`]);

/**
 * Coppice's side of a worktree, or of a submodule in one: the files, and a git directory that no agent is given.
 * That directory has a HEAD and an index, and takes its objects, refs and settings from the `source` repository,
 * as a linked worktree does. The source has no record of it, so a kill at any moment leaves nothing there.
 */
export class Checkout {
  readonly path: string;
  /** Holds its git directory and those of its submodules. */
  readonly records: string;
  /** Its path from the top of the worktree, with a closing `/`. Empty for the top itself. */
  readonly prefix: string;

  constructor(path: string, records: string, prefix = "") {
    this.path = path;
    this.records = records;
    this.prefix = prefix;
  }

  get gitDir(): string {
    return join(this.records, "git");
  }

  get index(): string {
    return join(this.gitDir, "index");
  }

  get source(): string {
    return commonDirOf(this.gitDir);
  }

  git(args: string[], options?: GitOptions): Promise<string> {
    return git(this.records, this.#command(args), options);
  }

  tryGit(args: string[], options?: GitOptions): Promise<GitResult> {
    return tryGit(this.records, this.#command(args), options);
  }

  /** Makes its git directory, unless it has one on this source. */
  attach(source: string): void {
    mkdirSync(this.path, { recursive: true });
    if (existsSync(this.gitDir) && this.source === source) return;
    rmSync(this.records, { recursive: true, force: true });
    // A repository that keeps its refs in a reftable looks for one here too.
    mkdirSync(join(this.gitDir, "reftable"), { recursive: true });
    writeFileSync(join(this.gitDir, "commondir"), `${relative(this.gitDir, source)}\n`);
    writeFileSync(join(this.gitDir, "HEAD"), "ref: refs/coppice/nothing\n");
  }

  async switchTo(commit: string): Promise<void> {
    await this.git(["checkout", "--quiet", "--force", "--detach", commit]);
  }

  /** Takes the files as they are for changes to this commit. */
  async compareWith(commit: string): Promise<void> {
    await this.git(["update-ref", "--no-deref", "HEAD", commit]);
    await this.git(["read-tree", commit]);
  }

  /** Removes all that is not tracked, but for these paths from the top of the worktree. */
  async clean(spared: string[]): Promise<void> {
    const patterns = spared
      .filter((path) => path.startsWith(this.prefix))
      .map((path) => `--exclude=/${path.slice(this.prefix.length).replace(/[\\*?[\] ]/g, "\\$&")}`);
    await this.git(["clean", "--quiet", "-ffdx", ...patterns]);
  }

  /** It does not look into submodules, where git would have to trust the agent's settings. */
  async status(): Promise<PathStatus[]> {
    const flags = ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=all", "--no-renames"];
    const { ok, bytes, stderr } = await this.tryGit(["status", "--porcelain", "-z", ...flags]);
    // It only warns of a folder that it cannot read, and goes on as if that were empty.
    if (!ok || stderr.includes("could not open directory"))
      throw new CoppiceError("git", `git status failed: ${stderr}`);
    return splitNul(bytes.toString("latin1")).map((entry) => {
      const name = Buffer.from(entry.slice(3), "latin1");
      return { path: name.toString(), bytes: name, state: stateOf(entry) };
    });
  }

  submodule(path: string): Checkout {
    const records = join(this.records, "modules", encodeURIComponent(path));
    return new Checkout(join(this.path, path), records, `${this.prefix}${path}/`);
  }

  /** The paths of those that have been attached. */
  submodulePaths(): string[] {
    const folder = join(this.records, "modules");
    return existsSync(folder) ? readdirSync(folder).map(decodeURIComponent) : [];
  }

  /** This one and the submodules that are checked out in it, at any depth. */
  all(): Checkout[] {
    const filled = this.submodulePaths()
      .map((path) => this.submodule(path))
      .filter(({ index, path }) => existsSync(index) && statIn(this.path, relative(this.path, path))?.isDirectory());
    return [this, ...filled.flatMap((submodule) => submodule.all())];
  }

  #command(args: string[]): string[] {
    return [
      "-C",
      this.path,
      `--git-dir=${this.gitDir}`,
      `--work-tree=${this.path}`,
      ...QUIETLY,
      ...WHOLE,
      "-c",
      `include.path=${overridesOf(this.gitDir)}`,
      ...args,
    ];
  }
}

function stateOf([staged, unstaged]: string): PathStatus["state"] {
  if (staged === "?") return "untracked";
  if (staged === "!") return "ignored";
  return staged === "D" || unstaged === "D" ? "deleted" : "changed";
}
