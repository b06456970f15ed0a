import { readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../model/limits.ts";

import { statIn } from "./file-stats.ts";

/** The message of the agent's commit, if it made exactly one. Of several, none describes the whole change. */
export function readAgentMessage(worktree: string): string | undefined {
  const read = (name: string) => {
    const path = join(worktree, ".git", name);
    const stats = statIn(worktree, `.git/${name}`);
    return stats?.isFile() && stats.size < LIMITS.taskFileBytes ? readFileSync(path, "utf8") : "";
  };
  const commits = [...read("logs/HEAD").matchAll(/\tcommit( \(amend\))?: (.*)/g)];
  if (commits.filter(([, amended]) => !amended).length !== 1) return undefined;
  const subject = commits.at(-1)?.[2] ?? "";
  const whole = read("COMMIT_EDITMSG")
    .replace(/^#.*\n/gm, "")
    .trim();
  // That file also keeps the message of a commit that was refused.
  return whole.startsWith(subject) ? whole : subject;
}
