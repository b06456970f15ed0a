import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { splitNul, tryGitSync } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import type { Database } from "../store/database.ts";
import { recordable, stampOf } from "../store/disk.ts";
import { readMeta, writeMeta } from "../store/meta.ts";

interface Remembered {
  name: string;
  files: string[];
  basis: string;
}

/** Git's user name. Asking git is a fifth of a command's time, so the answer is kept until its settings change. */
export function userName(db: Database, root: string, { commonDir }: Repository): string {
  const known = readMeta<Remembered>(db, "user");
  if (known && known.basis === basisOf(known.files)) return known.name;

  // Each entry is its origin, and then its key and value.
  const entries = splitNul(tryGitSync(root, ["config", "--list", "--show-origin", "-z"]).stdout);
  const configured = entries.findLast((entry) => entry.startsWith("user.name\n"))?.slice("user.name\n".length);
  const name = configured || userInfo().username;
  const files = [
    ...new Set(
      entries.flatMap((entry) => (entry.startsWith("file:") ? resolve(root, entry.slice("file:".length)) : [])),
    ),
    join(commonDir, "config"),
    process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), ".gitconfig"),
    join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/config"),
  ];
  // What an include brings in may depend on the branch, or on a file that is not there yet.
  const isPlain = !entries.some((entry) => /^(include|extensions\.worktreeconfig)/.test(entry));
  const basis = basisOf(files);
  if (isPlain && basis) writeMeta(db, "user", { name, files, basis });
  return name;
}

/** Undefined while one of the files has only just changed. */
function basisOf(files: string[]): string | undefined {
  const stamps = files.map(stampOf).map((stamp) => (stamp ? recordable(stamp) : "none"));
  const variables = Object.keys(process.env).filter((name) => /^(GIT_CONFIG|HOME$|XDG_CONFIG_HOME$)/.test(name));
  // Variables of this kind hold settings themselves, which may be secret.
  if (stamps.includes("") || variables.some((name) => /^GIT_CONFIG_(COUNT|PARAMETERS)/.test(name))) return undefined;
  return JSON.stringify([stamps, variables.sort().map((name) => [name, process.env[name]])]);
}
