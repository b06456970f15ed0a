import { git } from "../../platform/git/git.ts";
import { isAncestor } from "../../platform/git/plumbing.ts";
import { describeFailure } from "../../platform/process/shell.ts";
import { fetchCommit, shareIndex } from "../../platform/worktrees/own-repository.ts";
import { Worktree } from "../../platform/worktrees/worktree.ts";
import type { Worktrees } from "../../platform/worktrees/worktrees.ts";

export interface Refusal {
  outcome: "conflict" | "hook_failed" | "check_failed";
  detail: string;
}

export interface CheckResult {
  passed: boolean;
  /** How the command ended, and the end of what it printed. */
  detail: string;
}

const COMMIT =
  'git -c core.hooksPath="$HOOKS" commit --quiet --allow-empty --cleanup=whitespace --file=- && git rev-parse HEAD HEAD^{tree}';

/** The worktree where work is put on top of the target, committed and checked. No agent ever runs in it. */
export class CheckWorktree {
  readonly #root: string;
  readonly #worktree: Worktree;
  readonly #target: string;
  readonly #signal: AbortSignal;
  #hooks: Promise<string> | undefined;

  constructor(worktrees: Worktrees, target: string, signal: AbortSignal) {
    this.#root = worktrees.options.root;
    this.#worktree = new Worktree(worktrees, "checks");
    this.#target = target;
    this.#signal = signal;
  }

  /** Commits `work` on top of `parent`, through the repository's hooks. With no work, the commit is empty. */
  async commit(
    parent: string,
    work: string | undefined,
    message: string,
  ): Promise<{ commit: string; tree: string } | Refusal> {
    const worktree = this.#worktree;
    // Hooks often run the project's own tools. If the set-up fails, the check says so.
    await this.#prepare(parent);
    const refusal = work === undefined ? undefined : await this.#apply(work);
    // Work that a person merged by hand and has changed since is on the target, and leaves nothing to commit.
    if (work && refusal?.outcome === "conflict" && (await isAncestor(this.#root, work, parent)))
      await this.#prepare(parent);
    else if (refusal) return refusal;

    // The user's own hooks: a relative path such as husky's names files that no worktree has, or that an agent wrote.
    this.#hooks ??= git(this.#root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
    const result = await worktree.run({
      command: COMMIT,
      env: { HOOKS: await this.#hooks },
      input: message,
      signal: this.#signal,
    });
    const [, commit, tree] = /([0-9a-f]{40,})\n([0-9a-f]{40,})\n$/.exec(result.output) ?? [];
    if (result.status !== 0 || !commit || !tree)
      return { outcome: "hook_failed", detail: describeFailure("`git commit`", result) };
    await fetchCommit(worktree.checkout, commit, parent);
    return { commit, tree };
  }

  async check(commit: string, command: string): Promise<CheckResult> {
    const problem = await this.#prepare(commit);
    if (problem) return { passed: false, detail: problem };
    const result = await this.#worktree.run({ command, signal: this.#signal });
    return { passed: result.status === 0, detail: describeFailure(`The check \`${command}\``, result) };
  }

  async #prepare(commit: string): Promise<string | undefined> {
    await this.#worktree.reset({ commit, branches: [this.#target] });
    return this.#worktree.prepare(commit, this.#signal);
  }

  async #apply(work: string): Promise<Refusal | undefined> {
    const worktree = this.#worktree;
    const missingBefore = worktree.missingSubmodules;
    const conflicts = await worktree.apply(work);
    const lost = worktree.missingSubmodules.find((path) => !missingBefore.includes(path));
    if (conflicts.length > 0) {
      const detail = `The work conflicts with changes that reached the target first, in ${conflicts.join(", ")}.`;
      return { outcome: "conflict", detail };
    }
    if (lost)
      return {
        outcome: "check_failed",
        detail: `The work points the submodule ${lost} at a commit that cannot be fetched.`,
      };
    shareIndex(worktree.checkout);
    return undefined;
  }
}
