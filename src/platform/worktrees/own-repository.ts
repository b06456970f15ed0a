import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { renderSettings, type Setting } from "../git/config.ts";
import { git } from "../git/git.ts";
import { gitDirOf } from "../git/repository.ts";
import { STAND_IN_MARK } from "../project/paths.ts";
import type { Checkout } from "./checkout.ts";
import { DRIVER } from "./drivers.ts";
import { statOf } from "./file-stats.ts";

/** What a worktree's own repository is given of the one whose objects it borrows. */
export interface RepositorySeed {
  settings: string;
  packedRefs: string;
  /** The user's filters, merge drivers and converters, which git would run in the worktree. */
  drivers: Setting[];
}

export interface Head {
  commit: string;
  /** All are at the commit, and the first is checked out. With none, the head is detached. */
  branches: string[];
}

/** Settings that describe the user's own checkout, or would lend their logins. */
const WITHHELD =
  /^(core\.(repositoryformatversion|bare|worktree|sparse\w+|fsmonitor|splitindex|untrackedcache|sshcommand|askpass)$|(extensions|index|include|includeif|credential|http|url|branch|maintenance)\.|remote\..*\.pushurl$)/;
/** Global settings that may be included only for the user's folder, and so would not apply in a worktree. */
const CONDITIONAL = /^(user|author|committer|commit|gpg|core|filter)\./;

const COPIED_FILES = ["info/exclude", "info/attributes", "shallow"];
/** Where filters keep their keys. LFS finds the user's objects as git does. */
const FILTER_FOLDERS = ["git-crypt"];
/** Entries in a ref's log that made no commit. */
const ONLY_MOVES = /^(checkout|branch|reset|clone):/i;

export async function readSeed(checkout: Checkout): Promise<RepositorySeed> {
  const { source } = checkout;
  const [listed, refs] = await Promise.all([
    // Asked of the source itself, since `includeIf` may go by its exact path or its branch.
    git(source, [`--git-dir=${source}`, `--work-tree=${source}`, "config", "--list", "--show-scope", "-z"]),
    checkout.git(["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"]),
  ]);
  const all = [...listed.matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g)];
  const inherited = all
    .filter(
      ([, scope, key = ""]) =>
        !WITHHELD.test(key) &&
        (scope === "local" || scope === "worktree" || (scope === "global" && CONDITIONAL.test(key))),
    )
    .map(([, , key = "", value = "true"]): Setting => [key, value.replace(/^(https?:\/\/)[^/]*@/, "$1")]);
  // Only checked work may leave, and only through Coppice.
  const noPushing = inherited.flatMap(([key]): Setting[] =>
    /^remote\..*\.url$/.test(key) ? [[key.replace(/url$/, "pushurl"), "/coppice-lands-the-work-so-do-not-push"]] : [],
  );
  const lines = refs.split("\n").filter((line) => line && !line.includes(" refs/heads/coppice/"));
  return {
    settings: renderSettings([...inherited, ...noPushing]),
    drivers: all.flatMap(([, , key = "", value = ""]): Setting[] => (DRIVER.test(key) ? [[key, value]] : [])),
    packedRefs: lines.map((line) => `${line}\n`).join(""),
  };
}

/**
 * Gives the checkout a new `.git`, for the agent, hooks and checks that run there. Nothing of the last one's stash,
 * branches or settings is left. Writing its few files takes far less time than starting git would.
 */
export function renewRepository(checkout: Checkout, seed: RepositorySeed, { commit, branches }: Head): void {
  const { source } = checkout;
  const gitDir = join(checkout.path, ".git");
  const place = (name: string) => {
    mkdirSync(dirname(join(gitDir, name)), { recursive: true });
    return join(gitDir, name);
  };
  const format: Setting[] = [
    ["core.repositoryformatversion", "1"],
    ["extensions.objectformat", commit.length === 64 ? "sha256" : "sha1"],
    ["core.logallrefupdates", "true"],
    ["maintenance.auto", "false"],
    // Keys are out of reach here. Coppice signs what lands.
    ["commit.gpgsign", "false"],
    ["tag.gpgsign", "false"],
  ];

  rmSync(gitDir, { recursive: true, force: true });
  mkdirSync(join(gitDir, "refs/heads"), { recursive: true });
  writeFileSync(place("config"), seed.settings + renderSettings(format));
  writeFileSync(place("objects/info/alternates"), `${join(source, "objects")}\n`);
  writeFileSync(place("packed-refs"), seed.packedRefs);
  for (const branch of branches) writeFileSync(place(`refs/heads/${branch}`), `${commit}\n`);
  writeFileSync(place("HEAD"), branches[0] === undefined ? `${commit}\n` : `ref: refs/heads/${branches[0]}\n`);
  mkdirSync(join(gitDir, "hooks"));
  writeFileSync(place(`coppice/${STAND_IN_MARK}`), "");
  for (const name of COPIED_FILES) if (existsSync(join(source, name))) copyFileSync(join(source, name), place(name));
  for (const name of FILTER_FOLDERS) if (existsSync(join(source, name))) symlinkSync(join(source, name), place(name));
  shareIndex(checkout);
}

/** Spares `renewRepository` the slow part, which can go on while Coppice uses its own git directory. */
export function removeRepository({ path }: Checkout): Promise<void> {
  return rm(join(path, ".git"), { recursive: true, force: true });
}

/** Shows the checkout's own repository what Coppice has staged. */
export function shareIndex(checkout: Checkout): void {
  if (!statOf(join(checkout.path, ".git"))?.isDirectory())
    throw new CoppiceError("git", `The set-up replaced the .git folder in ${checkout.path}.`);
  const index = join(checkout.path, ".git/index");
  rmSync(index, { force: true });
  copyFileSync(checkout.index, index);
}

/**
 * Brings a commit that was made in the checkout's own repository to its source, which has `known` already.
 * With none known, the source is a new store of Coppice's. It gets what that repository borrows, and is as shallow.
 */
export async function fetchCommit(checkout: Checkout, commit: string, known?: string): Promise<void> {
  const gitDir = gitDirOf(checkout.path) ?? "";
  const shallow = known ? [] : linesOf(join(gitDir, "shallow")).filter((line) => /^[0-9a-f]{40,}$/.test(line));
  const wanted = [...shallow.map((end) => `--shallow ${end}`), commit, ...(known ? [`^${known}`] : [])];
  const pack = await checkout.tryGit(["pack-objects", "--quiet", "--revs", "--stdout", ...(known ? ["--local"] : [])], {
    input: `${wanted.join("\n")}\n`,
    env: { GIT_OBJECT_DIRECTORY: join(gitDir, "objects") },
  });
  if (!pack.ok)
    throw new CoppiceError("git", `The commit ${commit} in ${checkout.path} cannot be read: ${pack.stderr}`);
  await checkout.git(["unpack-objects", "-q"], { input: pack.bytes });
  if (shallow.length > 0) appendFileSync(join(checkout.source, "shallow"), `${shallow.join("\n")}\n`);
}

/** Whether the checkout's own repository has a stash, or commits that were left on another branch or a detached head. */
export function hasWorkAside({ path }: Checkout): boolean {
  const logs = join(path, ".git/logs");
  const heads = join(logs, "refs/heads");
  const names = existsSync(heads) ? readdirSync(heads, { recursive: true, encoding: "utf8" }) : [];
  const branches = names.map((name) => readLog(join(heads, name)));
  const head = readLog(join(logs, "HEAD"));
  const made = new Set([head, ...branches].flat().flatMap(({ to, message }) => (ONLY_MOVES.test(message) ? [] : to)));
  const left = [
    ...branches.flatMap((log) => log.at(-1)?.to ?? []),
    ...head.flatMap(({ from, to, message }) => (from !== to && message.includes(`moving from ${from} `) ? from : [])),
  ];
  const hasStash = readLog(join(logs, "refs/stash")).length > 0;
  return hasStash || left.some((commit) => made.has(commit) && commit !== head.at(-1)?.to);
}

function readLog(path: string): { from: string; to: string; message: string }[] {
  return linesOf(path).map((line) => {
    const [from = "", to = ""] = line.split(" ", 2);
    return { from, to, message: line.split("\t")[1] ?? "" };
  });
}

function linesOf(path: string): string[] {
  return statOf(path)?.isFile() ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
}
