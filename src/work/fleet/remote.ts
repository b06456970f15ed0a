import { BRANCH_FOLDER } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { type GitResult, QUIETLY, tryGit } from "../../platform/git/git.ts";
import { setRefs } from "../../platform/git/plumbing.ts";
import { retry } from "../../platform/process/retry.ts";

const TRIES = 4;

const PUSH = ["push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules", "--no-signed"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap="];

/** The git remote through which code travels. */
export class FleetRemote {
  readonly name: string;
  readonly url: string;
  readonly #root: string;
  #hasLfs: Promise<boolean> | undefined;

  private constructor(root: string, name: string, url: string) {
    this.#root = root;
    this.name = name;
    this.url = url;
  }

  /** Refuses one that is not set up, or cannot be reached. */
  static async open(root: string, name = "origin"): Promise<FleetRemote> {
    const { ok, stdout: url } = await tryGit(root, ["remote", "get-url", "--", name]);
    if (!ok) {
      const advice = 'Add it with "git remote add", or name another with --remote.';
      throw new CoppiceError("not_found", `Code travels through a git remote, and "${name}" is not one. ${advice}`);
    }
    const remote = new FleetRemote(root, name, url);
    await remote.#git(["ls-remote"], ["HEAD"], 1);
    return remote;
  }

  /** The tip of each of Coppice's branches. */
  async branches(): Promise<Map<string, string>> {
    const { stdout } = await this.#git(["ls-remote", "--heads"], [`refs/heads/${BRANCH_FOLDER}/*`]);
    return new Map([...stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, tip = "", name = ""]) => [name, tip]));
  }

  /** Of all its branches and tags. */
  async tips(): Promise<string[]> {
    return (await this.#git(["ls-remote", "--heads", "--tags"], [])).stdout.match(/^\w+/gm) ?? [];
  }

  /** Points each branch at its commit, and deletes those that have none. */
  async set(branches: [branch: string, commit?: string][]): Promise<void> {
    const refspecs = branches.map(([branch, commit]) => `${commit ? `+${commit}` : ""}:refs/heads/${branch}`);
    await this.#sendLargeFiles(branches.flatMap(([, commit]) => commit ?? []));
    await this.#git(PUSH, refspecs);
  }

  /** False if the branch is no longer at `from`. */
  async move(branch: string, from: string, to: string): Promise<boolean> {
    const ref = `refs/heads/${branch}`;
    await this.#sendLargeFiles([to]);
    try {
      return (await this.#git([...PUSH, `--force-with-lease=${ref}:${from}`], [`${to}:${ref}`])).ok;
    } finally {
      await setRefs(this.#root, [[`refs/remotes/${this.name}/${branch}`]]).catch(() => {});
    }
  }

  /** Brings their commits here, under no name. */
  async fetch(branches: string[]): Promise<void> {
    const refspecs = branches.map((branch) => `refs/heads/${branch}`);
    await this.#git(FETCH, refspecs);
  }

  /** Makes local branches of the same names. */
  async copy(branches: string[]): Promise<void> {
    const refspecs = branches.map((branch) => `+refs/heads/${branch}:refs/heads/${branch}`);
    await this.#git(FETCH, refspecs);
    await this.fetchLargeFiles(branches.map((branch) => `refs/heads/${branch}`));
  }

  /** Those that these commits keep in Git LFS. A checkout would look for them on `origin`, which need not be this remote. */
  async fetchLargeFiles(commits: string[]): Promise<void> {
    if (await this.#usesLfs(commits)) await this.#git(["lfs", "fetch"], commits);
  }

  /** The `pre-push` hook would, but these pushes run no hooks. */
  async #sendLargeFiles(commits: string[]): Promise<void> {
    if (await this.#usesLfs(commits)) await this.#git(["lfs", "push"], commits);
  }

  async #usesLfs(commits: string[]): Promise<boolean> {
    this.#hasLfs ??= tryGit(this.#root, ["config", "filter.lfs.clean"]).then(({ ok }) => ok);
    if (commits.length === 0 || !(await this.#hasLfs)) return false;
    return (await tryGit(this.#root, ["grep", "--quiet", "filter=lfs", ...commits, "--", ":(glob)**/.gitattributes"]))
      .ok;
  }

  /** Throws for any failure but an outdated lease. */
  #git(command: string[], refs: string[], tries = TRIES): Promise<GitResult> {
    const args = [...QUIETLY, ...command, "--", this.name, ...refs];
    const policy = { tries, firstWaitMs: 500, factor: 4, shouldRetry: () => true };
    return retry(async () => this.#require(await tryGit(this.#root, args)), policy);
  }

  #require(result: GitResult): GitResult {
    if (result.ok || isOutdated(result)) return result;
    const refusals = result.stdout.split("\n").filter((line) => line.startsWith("!"));
    const said = [result.stderr, ...refusals].join("\n");
    throw new CoppiceError("git", `The git remote "${this.name}" cannot be used. ${said}`);
  }
}

function isOutdated({ stdout }: GitResult): boolean {
  return stdout.includes("(stale info)");
}
