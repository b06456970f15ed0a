import type { Merge } from "../../model/merge.ts";
import { type Hooks, readHooks } from "../../platform/git/hooks.ts";
import { isAncestor } from "../../platform/git/plumbing.ts";
import { isInstalled } from "../../platform/process/installed.ts";
import { describeFailure, type ShellResult } from "../../platform/process/shell.ts";
import { readDrivers, scriptsOfDrivers } from "../../platform/worktrees/drivers.ts";
import { fetchCommit, shareIndex } from "../../platform/worktrees/own-repository.ts";
import { Worktree } from "../../platform/worktrees/worktree.ts";
import type { Worktrees } from "../../platform/worktrees/worktrees.ts";
import { type Habits, MESSAGE_STYLES, readHabits, type StyleName } from "./conventions.ts";
import { applyWork, describeDoubled } from "./merging/apply-work.ts";
import { type MessageDraft, renderMessageDraft } from "./message.ts";
import { commitPlainly, hasNoHooks } from "./plain-commit.ts";
import { sign, wantsSignatures } from "./signing.ts";

export interface Committed {
  commit: string;
  tree: string;
}

/** A commit of the work, and what had to be merged for it. */
export interface Made extends Committed {
  merged: Merge[];
}

/** Why work could not be committed. With `stuck`, nothing could be: the cause is not in the work. */
export type Refusal =
  | { outcome: "hook_failed" | "check_failed" | "stuck"; detail: string }
  | { outcome: "conflict"; detail: string; paths: string[] };

export interface CheckResult {
  passed: boolean;
  /** How the command ended, and the end of what it printed. */
  detail: string;
  /** It was the set-up that failed, so the check did not run. */
  inSetup?: boolean;
  /** How long the command ran. */
  ms?: number;
}

const GIT = 'git -c core.hooksPath="$HOOKS"';
const COMMIT = `${GIT} commit --quiet --allow-empty --cleanup=whitespace --file=- && git rev-parse HEAD HEAD^{tree}`;
const TRY_MESSAGE = `cat > .git/COMMIT_EDITMSG && ${GIT} hook run --ignore-missing commit-msg -- .git/COMMIT_EDITMSG`;

/** A worktree where work is put on top of the target, committed and checked. No agent ever runs in it. */
export class CheckWorktree {
  readonly #root: string;
  readonly #worktree: Worktree;
  readonly #target: string;
  readonly #signal: AbortSignal;
  #hooks: Promise<Hooks> | undefined;
  #habits: Promise<Habits> | undefined;
  #driverScripts: Promise<string[]> | undefined;
  #signs: Promise<boolean> | undefined;
  /** The style that the hooks have been found to want. */
  #style: StyleName | undefined;

  constructor(worktrees: Worktrees, name: string, target: string, signal: AbortSignal) {
    this.#root = worktrees.options.root;
    this.#worktree = new Worktree(worktrees, name, "checks");
    this.#target = target;
    this.#signal = signal;
  }

  hooks(): Promise<Hooks> {
    this.#hooks ??= readHooks(this.#root);
    return this.#hooks;
  }

  driverScripts(): Promise<string[]> {
    this.#driverScripts ??= readDrivers(this.#root).then((drivers) => scriptsOfDrivers(this.#root, drivers));
    return this.#driverScripts;
  }

  /** Sets the worktree up for this commit, and says how. */
  async setUp(commit: string): Promise<{ steps: string[]; problem: string | undefined }> {
    await this.#worktree.reset({ commit, branches: [this.#target] });
    const problem = await this.#worktree.prepare(this.#signal);
    return { steps: this.#worktree.setupSteps, problem };
  }

  /** Whether the worktree, as it was last set up, has this program. */
  hasProgram(program: string): boolean {
    return isInstalled(program, this.#worktree.env);
  }

  /** Commits `work` on top of `parent` through the repository's hooks, in words that they accept. With no work, it is empty. */
  async commit(parent: string, work: string | undefined, draft: MessageDraft): Promise<Made | Refusal> {
    this.#habits ??= readHabits(this.#root, this.#target, parent);
    const habits = await this.#habits;
    const usual = this.#style ?? (habits.isConventional && !draft.isPrescribed ? "conventional" : "plain");
    const worded = (style: StyleName) => renderMessageDraft(MESSAGE_STYLES[style](draft, habits));
    const first = await this.#commitAs(parent, work, worded(usual));
    if (!isHookFailure(first) || this.#signal.aborted) return first;

    // An empty commit tells the work's fault from the message's or the machine's.
    const empty = work === undefined ? first : await this.#commitAs(parent, undefined, worded(usual));
    if ("commit" in empty) return first;
    const style = await this.#acceptedStyle(worded);
    if (style === undefined)
      return stuck(
        empty,
        "The commit-msg hook accepts no message that Coppice can write. Say how with commitSubject in the settings.",
      );
    if (worded(style) === worded(usual))
      return stuck(empty, `No commit can be made on ${this.#target}, even an empty one.`);

    if (style !== "bare" && !draft.isPrescribed) this.#style = style;
    const second = await this.#commitAs(parent, work, worded(style));
    if (
      !isHookFailure(second) ||
      (work !== undefined && "commit" in (await this.#commitAs(parent, undefined, worded(style))))
    )
      return second;
    return stuck(second, `No commit can be made on ${this.#target}, even an empty one.`);
  }

  async check(commit: string, command: string, signal = this.#signal): Promise<CheckResult> {
    const { problem } = await this.setUp(commit);
    if (problem) return { passed: false, detail: problem, inSetup: true };
    const began = performance.now();
    const result = await this.#worktree.run({ command, signal });
    const detail = describeFailure(`The check \`${command}\``, result);
    return { passed: result.status === 0, detail, ms: performance.now() - began };
  }

  async #commitAs(parent: string, work: string | undefined, message: string): Promise<Made | Refusal> {
    const worktree = this.#worktree;
    await worktree.reset({ commit: parent, branches: [this.#target] });
    const { refusal, merged = [] } = work === undefined ? {} : await this.#apply(work, parent);
    if (refusal) return refusal;
    const hooks = await this.hooks();
    const plain = hasNoHooks(hooks) && (await commitPlainly(this.#root, worktree.checkout, parent, message));
    if (plain) return this.#signed({ ...plain, merged });

    // Hooks often run the project's own tools, or its tests.
    const problem = hooks.names.length > 0 ? await worktree.prepare(this.#signal) : undefined;
    if (problem) return { outcome: "check_failed", detail: problem };

    shareIndex(worktree.checkout);
    const result = await this.#withHooks(COMMIT, message);
    const [, commit, tree] = /([0-9a-f]{40,})\n([0-9a-f]{40,})\n$/.exec(result.output) ?? [];
    if (result.status !== 0 || !commit || !tree)
      return { outcome: "hook_failed", detail: describeFailure("`git commit`", result) };
    await fetchCommit(worktree.checkout, commit, parent);
    return this.#signed({ commit, tree, merged });
  }

  async #signed(made: Made): Promise<Made | Refusal> {
    this.#signs ??= wantsSignatures(this.#root);
    if (!(await this.#signs)) return made;
    const { ok, stdout, stderr } = await sign(this.#root, made.commit);
    return ok ? { ...made, commit: stdout } : { outcome: "stuck", detail: `No commit can be signed.\n${stderr}` };
  }

  async #acceptedStyle(worded: (style: StyleName) => string): Promise<StyleName | undefined> {
    const refused = new Set<string>();
    for (const style of [this.#style ?? [], Object.keys(MESSAGE_STYLES) as StyleName[]].flat()) {
      const message = worded(style);
      if (!refused.has(message) && (await this.#withHooks(TRY_MESSAGE, message)).status === 0) return style;
      refused.add(message);
    }
    return undefined;
  }

  async #withHooks(command: string, input: string): Promise<ShellResult> {
    const { folder, files } = await this.hooks();
    return this.#worktree.run({ command, input, env: { HOOKS: folder }, readable: files, signal: this.#signal });
  }

  async #apply(work: string, parent: string): Promise<{ refusal?: Refusal; merged?: Merge[] }> {
    const worktree = this.#worktree;
    const missingBefore = worktree.missingSubmodules;
    const { conflicts, doubled, merged } = await applyWork(worktree, work, this.#signal);
    const paths = [...conflicts, ...doubled.map(({ path }) => path)];
    // Work that a person merged by hand and has changed since is on the target, and leaves nothing to commit.
    if (paths.length + merged.length > 0 && (await isAncestor(this.#root, work, parent))) {
      await worktree.reset({ commit: parent, branches: [this.#target] });
      return {};
    }
    if (paths.length > 0) {
      const cause = `The work conflicts with changes that reached the target first, in ${paths.join(", ")}.`;
      return { refusal: { outcome: "conflict", detail: [cause, ...describeDoubled({ doubled })].join("\n"), paths } };
    }
    const lost = worktree.missingSubmodules.find((path) => !missingBefore.includes(path));
    const detail = `The work points the submodule ${lost} at a commit that cannot be fetched.`;
    return lost ? { refusal: { outcome: "check_failed", detail } } : { merged };
  }
}

function isHookFailure(result: Made | Refusal): result is Refusal & { outcome: "hook_failed" } {
  return "outcome" in result && result.outcome === "hook_failed";
}

function stuck({ detail }: Refusal, cause: string): Refusal {
  return { outcome: "stuck", detail: `${cause}\n${detail}` };
}
