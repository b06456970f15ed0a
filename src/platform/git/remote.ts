import { CoppiceError } from "../../model/errors.ts";
import { oneAtATime } from "../../model/one-at-a-time.ts";
import { keepTail } from "../../model/text.ts";
import { git, QUIETLY, tryGit } from "./git.ts";
import { setRefs } from "./plumbing.ts";
import { findRepository, resolveRef } from "./repository.ts";

/** `refused`: the remote was reached, and said no. `hook`: the user's `pre-push` hook did. `outrun`: its ref is no longer under the commit. */
export type PushResult = { outcome: "pushed" } | { outcome: "outrun" | "refused" | "hook" | "failed"; said: string };

const FETCH = [
  "fetch",

  "--no-tags",
  "--no-prune",
  "--no-recurse-submodules",
  "--no-write-fetch-head",
  "--refmap=",
];
const PUSH = ["push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules"];
const IN_ENGLISH = { env: { LC_ALL: "C" } };
const PORCELAIN = /^(To .*|Done)$/gm;
const LONGEST_HOOK_OUTPUT = 1000;
const OUTRUN =
  /\((fetch first|non-fast-forward|failed to update ref|incorrect old value provided|reference already exists)\)|cannot lock ref/;
const NO_ACCESS =
  /permission .*denied|not allowed to push|access denied|error: 40[13]|authentication failed|could not read username/i;

/** Calls take turns, so that a slow fetch cannot set a ref back after a later push. */
const inTurn = oneAtATime();

/** A git remote, reached with the user's own credentials. Nothing is pushed to it by force. */
export class Remote {
  readonly name: string;
  readonly #root: string;

  constructor(root: string, name: string) {
    this.#root = root;
    this.name = name;
  }

  /** This clone's copy of one of its branches. */
  copyOf(branch: string): string {
    return `refs/remotes/${this.name}/${branch}`;
  }

  /** Gives the branch's tip, or undefined if the remote has none of that name. */
  fetch(branch: string): Promise<string | undefined> {
    return this.fetchRef(`refs/heads/${branch}`, this.copyOf(branch));
  }

  fetchRef(ref: string, copy: string): Promise<string | undefined> {
    const args = [...QUIETLY, ...FETCH, "--", this.name, `+${ref}:${copy}`];
    return inTurn(async () => {
      let result = await tryGit(this.#root, args, IN_ENGLISH);
      // Another git in this clone may have been fetching the same ref.
      if (/cannot lock ref|unable to update local ref/.test(result.stderr))
        result = await tryGit(this.#root, args, IN_ENGLISH);
      if (result.ok) return resolveRef(findRepository(this.#root), copy);
      if (!result.stderr.includes("couldn't find remote ref"))
        throw new CoppiceError("unavailable", `git fetch ${this.name} failed: ${withoutLogins(result.stderr)}`);
      await setRefs(this.#root, [[copy]]);
      return undefined;
    });
  }

  /** Code goes through the user's `pre-push` hook, which is also what sends LFS files. Coppice's own records do not. */
  push(commit: string, ref: string, copy: string): Promise<PushResult> {
    const isCode = ref.startsWith("refs/heads/");
    const hooks = isCode ? [] : QUIETLY;
    return inTurn(async () => {
      const { ok, stdout, stderr } = await tryGit(
        this.#root,
        [...hooks, ...PUSH, "--", this.name, `${commit}:${ref}`],
        IN_ENGLISH,
      );
      if (ok) {
        // Git does this itself only for the branches that the clone is set to fetch.
        if ((await resolveRef(findRepository(this.#root), copy)) !== commit)
          await setRefs(this.#root, [[copy, commit]]);
        return { outcome: "pushed" };
      }
      const verdicts = stdout
        .split("\n")
        .flatMap((line) => (line.startsWith("!") ? (line.split("\t").at(-1) ?? []) : []));
      const lines = [...stderr.split("\n"), ...verdicts]
        .map((line) => line.trim())
        .filter((line) => !/^(hint:|error: failed to push|remote:$|$)/.test(line));
      const said = withoutLogins(lines.join("\n"));
      if (OUTRUN.test(said)) return { outcome: "outrun", said };
      if (/\[remote rejected]/.test(said) || NO_ACCESS.test(said)) return { outcome: "refused", said };
      if (/^fatal:|\[remote failure]|RPC failed/m.test(said)) return { outcome: "failed", said };
      if (verdicts.length > 0 || !isCode) return { outcome: "refused", said };
      // With no word from the remote or of a broken connection, it was the user's own hook, which may print to either stream.
      const printed = withoutLogins(`${stdout.replace(PORCELAIN, "")}\n${said}`).trim();
      return { outcome: "hook", said: keepTail(printed, LONGEST_HOOK_OUTPUT) || "it gave no reason" };
    });
  }
}

/** The remote that is named, or else the one that the branch pulls from, `origin` or the only one. */
export async function chooseRemote(
  root: string,
  named: string | undefined,
  branch?: string,
): Promise<string | undefined> {
  const remotes = (await git(root, ["remote"])).split("\n").filter(Boolean);
  const tracked = branch === undefined ? "" : (await tryGit(root, ["config", `branch.${branch}.remote`])).stdout;
  const name = named ?? (remotes.includes(tracked) ? tracked : remotes.length > 1 ? "origin" : remotes[0]);
  if (name === undefined || remotes.includes(name)) return name;
  throw new CoppiceError(
    "not_found",
    `There is no remote "${name}". Name one with --remote: ${remotes.join(", ") || "there are none"}.`,
  );
}

/** A remote's address may have a token in it. */
function withoutLogins(text: string): string {
  return text.replace(/\/\/[^/\s]*@/g, "//");
}
