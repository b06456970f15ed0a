import { CoppiceError } from "../../model/errors.ts";
import { git } from "./git.ts";

/** The first that can list worktrees whatever their paths hold. */
const OLDEST = [2, 36] as const;

/** Refuses a git that would fail only once an agent had been paid. */
export async function requireRecentGit(cwd: string): Promise<void> {
  const [found, major, minor] = /(\d+)\.(\d+)\S*/.exec(await git(cwd, ["--version"])) ?? [];
  if ((Number(major) - OLDEST[0] || Number(minor) - OLDEST[1]) >= 0) return;
  throw new CoppiceError(
    "git",
    `Running and landing work need git ${OLDEST.join(".")} or later, and this is ${found}. Upgrade git.`,
  );
}
