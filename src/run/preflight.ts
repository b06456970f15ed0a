import { isInstalled, programOf } from "../agents/installed.ts";
import { git, tryGit } from "../git/git.ts";
import { CoppiceError } from "../model/errors.ts";
import type { Settings } from "../tasks/settings.ts";
import type { Workspace } from "../tasks/workspace.ts";
import { BRANCH_FOLDER } from "./branches.ts";
import { Target } from "./landing/target.ts";

/** The branch to land on: the one named, or the one checked out here. It refuses a repository that cannot take work. */
export async function chooseTarget(workspace: Workspace, into: string | undefined): Promise<Target> {
  const { checkout } = workspace.repository;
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
  return new Target(workspace, into ?? current.stdout.replace("refs/heads/", ""));
}

/** Makes the branch at the commit that is checked out, unless it is there. */
export async function createTarget({ repository }: Workspace, { name }: Target): Promise<void> {
  const exists = () => tryGit(repository.checkout, ["show-ref", "--verify", "--quiet", `refs/heads/${name}`]);
  if ((await exists()).ok) return;
  await git(repository.checkout, ["branch", "--no-track", name, "HEAD"]).catch(async (error) => {
    if (!(await exists()).ok) throw error;
  });
}

/** A check that cannot start would fail every task in turn. A set-up command may yet install it. */
export function requireCheck({ verify = "", setup }: Settings): void {
  const program = setup === undefined ? programOf(verify) : undefined;
  if (program && !isInstalled(program))
    throw refusal(`The check's program, ${program}, cannot be found. Install it, or correct --verify.`);
}

function refusal(message: string): CoppiceError {
  return new CoppiceError("refused", message);
}
