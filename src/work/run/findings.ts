import { git, splitNul } from "../../platform/git/git.ts";
import { readHooks } from "../../platform/git/hooks.ts";
import { isInstalled } from "../../platform/process/installed.ts";
import { readSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { planSetupOf } from "../../platform/worktrees/setup/plan.ts";
import { stepName } from "../../platform/worktrees/setup/step.ts";
import { surveyCheckout } from "../../platform/worktrees/setup/survey.ts";
import { usualCheck } from "../../platform/worktrees/setup/usual-check.ts";

/** What a run in this project would use. */
export interface Findings {
  /** The steps that set a worktree up. */
  setup: string[];
  check: string | null;
  hooks: string[];
}

/** Worked out from the checkout as it is, without running anything of the project's. */
export async function describeProject({ root }: Workspace): Promise<Findings> {
  const { settings } = readSettings(root);
  const check = settings.verify ?? usualCheck(root);
  const [{ folders }, listed, { names }] = await Promise.all([
    surveyCheckout(root, check),
    git(root, ["ls-files", "-z"]),
    readHooks(root),
  ]);
  const site = { path: root, root, files: new Set(splitNul(listed)), redirect: "", has: isInstalled };
  const { steps } = planSetupOf(site, ["", ...folders], settings);
  return { setup: steps.map(stepName), check: check ?? null, hooks: names };
}
