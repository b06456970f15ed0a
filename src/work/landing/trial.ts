import { CoppiceError } from "../../model/errors.ts";
import { programOf } from "../../platform/process/installed.ts";
import type { CheckWorktree, Committed } from "./check-worktree.ts";
import { ATTEMPT_TRAILER, TASK_TRAILER } from "./message.ts";

export interface TrialStep {
  name: "setup" | "commit" | "check";
  ok: boolean;
  detail: string;
}

export interface TrialOptions {
  verify: string | undefined;
  flakyRetries: number;
  commitSubject: string | undefined;
  /** Whether the check is known to pass on this tree, and need not be run. */
  hasPassed(tree: string): boolean;
  onPass(tree: string): void;
}

const TITLE = "Try a commit";

/** Does to the target's own commit all that landing work would, so that no agent is paid to find out what is broken. */
export async function tryCommit(worktree: CheckWorktree, commit: string, options: TrialOptions): Promise<TrialStep[]> {
  const { steps, problem } = await worktree.setUp(commit);
  const setup: TrialStep = {
    name: "setup",
    ok: problem === undefined,
    detail: problem ?? (steps.join(", then ") || "There is nothing to install."),
  };
  if (!setup.ok) return [setup];

  const { commitSubject } = options;
  const subject = commitSubject?.replace(/\{(title|id)\}/g, (_, key) => (key === "id" ? "t-00000000" : TITLE)) ?? TITLE;
  const trailers = [`${TASK_TRAILER}: t-00000000`, `${ATTEMPT_TRAILER}: a-00000000`];
  const made = await worktree.commit(commit, undefined, {
    kind: "task",
    subject,
    isPrescribed: commitSubject !== undefined,
    body: "",
    trailers,
  });
  if ("outcome" in made) return [setup, { name: "commit", ok: false, detail: made.detail }];
  const { names } = await worktree.hooks();
  const detail = names.length > 0 ? `Through the hooks ${names.join(", ")}.` : "There are no hooks.";
  return [setup, { name: "commit", ok: true, detail }, await tryCheck(worktree, made, options)];
}

async function tryCheck(
  worktree: CheckWorktree,
  { commit, tree }: Committed,
  options: TrialOptions,
): Promise<TrialStep> {
  const { verify, flakyRetries, hasPassed, onPass } = options;
  if (verify === undefined) return { name: "check", ok: true, detail: "There is none, so work would land unchecked." };
  if (hasPassed(tree)) return { name: "check", ok: true, detail: `\`${verify}\` has passed on these files before.` };
  const program = programOf(verify);
  if (program && !worktree.hasProgram(program))
    throw new CoppiceError(
      "refused",
      `The check's program, ${program}, cannot be found. Install it, or correct --verify.`,
    );

  let result = await worktree.check(commit, verify);
  let failures = 0;
  for (; !result.passed && failures < flakyRetries; failures++) result = await worktree.check(commit, verify);
  if (!result.passed) return { name: "check", ok: false, detail: result.detail };
  onPass(tree);
  return {
    name: "check",
    ok: true,
    detail: `\`${verify}\` passed${failures > 0 ? ", but only when it was tried again, so it is flaky" : ""}.`,
  };
}
