import { userInfo } from "node:os";
import { tryGitSync } from "../git/git.ts";

/** Git's user name in this checkout, or else the name of the account. */
export function userName(checkout: string): string {
  return tryGitSync(checkout, ["config", "user.name"]).stdout || userInfo().username;
}
