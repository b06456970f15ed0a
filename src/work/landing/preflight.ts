import { existsSync, readFileSync } from "node:fs";
import { join, normalize } from "node:path";
import { type Attempt, BRANCH_FOLDER } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { git, splitNul, tryGit } from "../../platform/git/git.ts";
import { requireRecentGit } from "../../platform/git/version.ts";
import { SETTINGS_FILE } from "../../platform/project/paths.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import type { Target } from "./target.ts";
import { LocalTarget } from "./targets/local.ts";
import { openTarget } from "./targets/open.ts";

/** A word of a shell command that looks like a relative path, and is not where its output goes. */
const RELATIVE_FILE = /(?<=^|[\s"';&|(])(?<!>\s*["']?)[\w.-]{1,200}[./][\w./-]{1,200}(?=$|[\s"';&|)])/g;

/** The branch to land on: the one named, or the one checked out here. It refuses a repository that cannot take work. */
export async function chooseTarget(workspace: Workspace, into: string | undefined): Promise<Target> {
  const { checkout } = workspace.repository;
  await requireRecentGit(checkout);
  const ask = (...args: string[]) => tryGit(checkout, args);
  const [head, current, author, committer, clash, named] = await Promise.all([
    ask("rev-parse", "--verify", "--quiet", "HEAD^{commit}"),
    ask("symbolic-ref", "--quiet", "HEAD"),
    ask("var", "GIT_AUTHOR_IDENT"),
    ask("var", "GIT_COMMITTER_IDENT"),
    ask("show-ref", "--verify", "--quiet", `refs/heads/${BRANCH_FOLDER}`),
    into === undefined ? undefined : ask("check-ref-format", "--branch", into),
  ]);
  if (!head.ok)
    throw refusal("This repository has no commit yet, and work lands on top of one. Commit something first.");
  if (!author.ok || !committer.ok) {
    throw refusal('Git does not know who you are, so it cannot commit. Set "git config user.name" and "user.email".');
  }
  if (named && (!named.ok || named.stdout !== into))
    throw new CoppiceError("usage", `"${into}" cannot be a branch's name.`);
  if (clash.ok || into === BRANCH_FOLDER) {
    throw refusal(
      `Attempts get branches under ${BRANCH_FOLDER}/, so git allows no branch named ${BRANCH_FOLDER}. Use another name.`,
    );
  }
  if (into === undefined && !current.ok)
    throw refusal("No branch is checked out here. Name one to land on with --into.");
  return new LocalTarget(workspace, into ?? current.stdout.replace("refs/heads/", ""));
}

/** Makes the branch, unless it is there. */
export async function createTarget({ repository }: Workspace, { name, ref }: Target, at = "HEAD"): Promise<void> {
  const exists = () => tryGit(repository.checkout, ["show-ref", "--verify", "--quiet", ref]);
  if ((await exists()).ok) return;
  await git(repository.checkout, ["branch", "--no-track", name, at]).catch(async (error) => {
    if (!(await exists()).ok) throw error;
  });
}

/** A warning for each file that a command names and that no worktree will have, since only this checkout does. */
export async function uncommittedScripts(
  { repository: { checkout } }: Workspace,
  { name, ref }: Target,
  { verify, setup, copy }: Settings,
  exec: string | undefined,
): Promise<string[]> {
  const words = new Set([exec, setup, verify].flatMap((command) => command?.match(RELATIVE_FILE) ?? []));
  const paths = [...words]
    .map((word) => normalize(word))
    .filter((path) => !path.startsWith("..") && existsSync(join(checkout, path)))
    .filter((path) => !copy.some((copied) => `${path}/`.startsWith(join(copied, "/"))));
  if (paths.length === 0) return [];
  const list = async (...args: string[]) => splitNul((await tryGit(checkout, [...args, "--", ...paths])).stdout);
  // What git ignores is most likely made by the command or by `setup`.
  const [wanted, committed] = await Promise.all([
    list("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
    list("ls-tree", "-z", "--name-only", ref),
  ]);
  return wanted
    .filter((path) => paths.includes(path) && !committed.includes(path))
    .map((path) => `${path} is not committed on ${name}, so no worktree has it. Commit it, or give its full path.`);
}

/** In a linked worktree, a person may have changed a settings file that nothing reads. */
export function unreadSettings({ root, repository: { checkout } }: Workspace): string[] {
  const [used, here] = [root, checkout]
    .map((folder) => join(folder, SETTINGS_FILE))
    .map((path) => existsSync(path) && readFileSync(path, "utf8"));
  return here === false || here === used
    ? []
    : [`The settings in use are those in ${join(root, SETTINGS_FILE)}. This worktree's differ, and are not read.`];
}

function refusal(message: string): CoppiceError {
  return new CoppiceError("refused", message);
}

/** For a person who goes on by hand: where the last attempt's work went, or else the branch that is checked out. */
export async function targetAfter(
  workspace: Workspace,
  last: Pick<Attempt, "target" | "route"> | undefined,
): Promise<Target> {
  const local = await chooseTarget(workspace, last?.target);
  const target = last ? openTarget(workspace, last) : local;
  await target.refresh();
  return target;
}
