import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { HOOK_SETTINGS, RUNS_BY_ITSELF } from "../../model/obeyed-files.ts";
import { isWithin } from "../../model/text.ts";
import { splitNul, tryGit } from "../git/git.ts";
import { gitDirOf } from "../git/repository.ts";
import { readRecordFile, writeRecordFile } from "../process/record-file.ts";
import { obeyedRecordPath } from "../project/attempt-files.ts";
import type { Workspace } from "../project/workspace.ts";
import { realPathOf } from "../sandbox/access.ts";
import { foldersOf, statIn } from "./file-stats.ts";

// The sandbox can protect only what exists. So what a confined program adds to the user's checkout, that another program
// would obey, is put out of use when it ends.

interface Known {
  folder: string;
  paths: string[];
}

/** All that `git init`, `git clone` and committing put in a repository's settings. None of it runs a command. */
const PLAIN_GIT_SETTING =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks)|extensions\.(objectformat|refstorage)|remote\..*\.(url|fetch)|branch\..*\.(remote|merge)|user\.(name|email))$/;

/** Where a hook manager, an agent, an editor, a shell or git itself takes commands from. Ignored folders are not looked into. */
export async function obeyedPathsIn(folder: string): Promise<string[]> {
  const lists = [list(folder, "--cached", "--others"), list(folder, "--others", "--ignored", "--directory")];
  const paths = (await Promise.all(lists)).flat().map((path) => path.replace(/\/$/, ""));
  const folders = new Set(paths.flatMap((path) => [...foldersOf(path), path]));
  const repositories = [...folders].map((path) => `${path}/.git`).filter((path) => existsSync(join(folder, path)));
  const files = paths.filter((path) => RUNS_BY_ITSELF.test(path) || HOOK_SETTINGS.test(path));
  return [...new Set([...files, ...repositories])].filter((path) => statIn(folder, path));
}

/** Call before a confined program, known by `id`, may write the folder. */
export async function noteObeyedPaths(workspace: Workspace, id: string, folder: string): Promise<void> {
  writeRecordFile(obeyedRecordPath(workspace, id), { folder, paths: await obeyedPathsIn(folder) } satisfies Known);
}

/** Renames those that have appeared since they were noted, and returns what to tell the user. */
export async function holdNewObeyedPaths(workspace: Workspace, id: string): Promise<string | undefined> {
  const record = obeyedRecordPath(workspace, id);
  const { folder, paths: known = [] } = readRecordFile<Known>(record) ?? {};
  if (folder === undefined) return undefined;
  const added = (await obeyedPathsIn(folder)).filter((path) => !known.includes(path));
  // It cannot commit, so what git has as it is came from the user.
  const [tracked, changed] =
    added.length > 0 ? await Promise.all([list(folder, "--cached"), list(folder, "--modified")]) : [];
  const held: string[] = [];
  for (const path of added) {
    const isUsers = tracked?.includes(path) && !changed?.includes(path);
    if (isUsers || !statIn(folder, path) || (await isPlainRepository(workspace, join(folder, path)))) continue;
    let name = `${path}.held`;
    while (statIn(folder, name)) name += ".held";
    renameSync(join(folder, path), join(folder, name));
    held.push(name);
  }
  rmSync(record, { force: true });
  if (held.length === 0) return undefined;
  return `These are new, and could make another program run commands outside the sandbox. Read them, and take ".held" off the name of any that you want: ${held.join(", ")}`;
}

/** A fresh clone, a new repository or one of the user's own worktrees. */
async function isPlainRepository({ repository, root }: Workspace, path: string): Promise<boolean> {
  const gitDir = basename(path) === ".git" ? gitDirOf(dirname(path)) : undefined;
  if (!gitDir) return false;
  if (isWithin(realPathOf(gitDir), [realPathOf(repository.commonDir)])) return true;
  const hooks = statIn(gitDir, "hooks");
  const hasHooks =
    hooks && (!hooks.isDirectory() || readdirSync(join(gitDir, "hooks")).some((name) => !name.endsWith(".sample")));
  if (hasHooks || statIn(gitDir, "commondir") || !statIn(gitDir, "config")?.isFile()) return false;
  const { ok, stdout } = await tryGit(root, [
    "config",
    "--file",
    join(gitDir, "config"),
    "--list",
    "--name-only",
    "-z",
  ]);
  return ok && splitNul(stdout).every((key) => PLAIN_GIT_SETTING.test(key));
}

async function list(folder: string, ...flags: string[]): Promise<string[]> {
  return splitNul((await tryGit(folder, ["ls-files", "-z", "--exclude-standard", ...flags])).stdout);
}
