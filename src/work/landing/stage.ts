import { join } from "node:path";
import { git, tryGit } from "../../platform/git/git.ts";
import { describeFailure, type ProcessLedger, runTracked } from "../../platform/process/commands.ts";
import { agentEnvironment } from "../../platform/process/environment.ts";
import type { Settings } from "../../platform/project/settings.ts";
import { unmergedPaths } from "../../platform/worktrees/saved-work.ts";
import { QUIETLY, Worktree } from "../../platform/worktrees/worktree.ts";

export interface StageOptions {
  root: string;
  folder: string;
  settings: Settings;
  ledger: ProcessLedger;
  signal: AbortSignal;
}

export interface Refusal {
  outcome: "conflict" | "hook_failed";
  detail: string;
}

export interface CheckResult {
  passed: boolean;
  /** How the command ended, and the end of what it printed. */
  detail: string;
}

const COMMIT =
  'git -c core.hooksPath="$HOOKS" -c maintenance.auto=false commit --quiet --allow-empty --cleanup=whitespace --file=- && git rev-parse HEAD HEAD^{tree}';

/** The worktree where results are put on top of the target, committed and checked. No agent ever runs in it. */
export class Stage {
  readonly #options: StageOptions;
  readonly #worktree: Worktree;
  #hooks: Promise<string> | undefined;
  /** The commit that was made here last, if nothing has run since. */
  #justMade: string | undefined;

  constructor(options: StageOptions) {
    this.#options = options;
    this.#worktree = new Worktree(join(options.folder, "checks"), options);
  }

  /** Commits `work` on top of `parent`, through the repository's hooks. With no work, the commit is empty. */
  async commit(
    parent: string,
    work: string | undefined,
    message: string,
  ): Promise<{ commit: string; tree: string } | Refusal> {
    const { root, settings, ledger, signal } = this.#options;
    const worktree = this.#worktree;
    const isInPlace = this.#justMade === parent;
    this.#justMade = undefined;
    if (!isInPlace) await worktree.reset(parent);
    // Hooks often run the project's own tools. If the set-up fails, the check says so.
    await worktree.prepare(parent, signal);

    const picked =
      work === undefined ? undefined : await tryGit(worktree.path, [...QUIETLY, "cherry-pick", "--no-commit", work]);
    if (picked && !picked.ok) {
      // What the last commit's hooks left behind may be all that is in the way.
      if (isInPlace) return this.commit(parent, work, message);
      const paths = await unmergedPaths(worktree);
      const where = paths.length > 0 ? `in ${paths.join(", ")}` : `(${picked.stderr})`;
      return {
        outcome: "conflict",
        detail: `The work conflicts with changes that reached the target first, ${where}.`,
      };
    }

    // The user's own hooks: a relative path such as husky's names files that no worktree has, or that an agent wrote.
    this.#hooks ??= git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
    const env = agentEnvironment({ HOOKS: await this.#hooks });
    const result = await runTracked(ledger, {
      command: COMMIT,
      cwd: worktree.path,
      env,
      input: message,
      signal,
      totalMs: settings.verifyTimeout,
    });
    const [, commit, tree] = /([0-9a-f]{40,})\n([0-9a-f]{40,})\n$/.exec(result.output) ?? [];
    if (result.status !== 0 || !commit || !tree)
      return { outcome: "hook_failed", detail: describeFailure("`git commit`", result) };
    this.#justMade = commit;
    return { commit, tree };
  }

  async check(commit: string, command: string): Promise<CheckResult> {
    const { settings, ledger, signal } = this.#options;
    this.#justMade = undefined;
    await this.#worktree.reset(commit);
    const problem = await this.#worktree.prepare(commit, signal);
    if (problem) return { passed: false, detail: problem };
    const result = await runTracked(ledger, {
      command,
      cwd: this.#worktree.path,
      env: agentEnvironment(),
      signal,
      totalMs: settings.verifyTimeout,
    });
    return { passed: result.status === 0, detail: describeFailure(`The check \`${command}\``, result) };
  }
}
