import { statSync } from "node:fs";
import { join } from "node:path";
import { tryGitSync } from "./git.ts";
import { type Repository, readIfThere } from "./repository.ts";

/** A branch as it is at one moment. */
export interface BranchTip {
  /** Undefined for a detached head. */
  name: string | undefined;
  /** Under `refs/remotes/`, if it is this clone's copy of a remote's. */
  ref: string;
  tip: string;
}

/** Undefined before the first commit. */
export function checkedOutBranch({ checkout }: Repository): BranchTip | undefined {
  const { ok, stdout } = tryGitSync(checkout, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]);
  const [tip = "", ref = ""] = stdout.split("\n");
  return ok ? { name: /^refs\/heads\/(.+)/.exec(ref)?.[1], ref, tip } : undefined;
}

/** Changes whenever another commit or branch is checked out, and costs no process. */
export function headStamp({ gitDir, commonDir }: Repository): string {
  const head = readIfThere(join(gitDir, "HEAD"));
  const ref = /^ref: (.+)/.exec(head)?.[1];
  const loose = ref && readIfThere(join(commonDir, ref));
  if (ref === undefined || loose) return `${head}${loose ?? ""}`;
  const tables = [gitDir, commonDir].map((folder) => readIfThere(join(folder, "reftable/tables.list")));
  return [head, statSync(join(commonDir, "packed-refs"), { throwIfNoEntry: false })?.ctimeMs, ...tables].join();
}

/** Whether it is the branch into which a project's work is finally merged. */
export function isTrunk(cwd: string, name: string): boolean {
  const { ok, stdout } = tryGitSync(cwd, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
  return ok ? stdout === `refs/remotes/origin/${name}` : ["main", "master", "trunk"].includes(name);
}
