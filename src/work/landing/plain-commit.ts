import { existsSync, readdirSync } from "node:fs";
import { tryGit } from "../../platform/git/git.ts";
import type { Hooks } from "../../platform/git/hooks.ts";
import type { Checkout } from "../../platform/worktrees/checkout.ts";

/** Looks at the folder again, since a hook may be installed during a run. */
export function hasNoHooks({ names, folder }: Hooks): boolean {
  const files = existsSync(`${folder}/`) ? readdirSync(folder) : [];
  return names.length === 0 && files.every((name) => name.endsWith(".sample"));
}

/**
 * Makes the commit that `git commit` would where there are no hooks. None of the project's code runs, so it needs no
 * sandbox, and takes a third of the processes. Undefined if git refuses.
 */
export async function commitPlainly(
  root: string,
  checkout: Checkout,
  parent: string,
  message: string,
): Promise<{ commit: string; tree: string } | undefined> {
  const tree = await checkout.git(["write-tree"]);
  const input = `${message
    .replace(/[ \t\r]+$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "")}\n`;
  const { ok, stdout } = await tryGit(root, ["commit-tree", "--no-gpg-sign", "-p", parent, tree], { input });
  return ok ? { commit: stdout, tree } : undefined;
}
