import { join } from "node:path";
import { HOOK_SETTINGS, RUNS_BY_ITSELF } from "../../model/obeyed-files.ts";
import { splitNul, tryGit } from "../git/git.ts";
import { readHooks } from "../git/hooks.ts";
import { COPPICE_FOLDER } from "../project/paths.ts";
import type { Settings } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Place } from "../sandbox/place.ts";
import { PROJECT_SETTINGS } from "../sandbox/placeholders.ts";
import { readDrivers, scriptsOfDrivers } from "./drivers.ts";
import { objectStores, worktreePlace } from "./places.ts";

const EDITOR_AND_SHELL = [".vscode", ".idea", ".cursor", ".zed", ".husky"];

/** What the sandbox gives a program that works in a checkout: its files, but nothing that git, Coppice or an agent would obey later. */
export async function checkoutPlace({ repository }: Workspace, { tasks }: Settings, folder: string): Promise<Place> {
  const inWorktree = worktreePlace(folder, "agents");
  if (inWorktree) return inWorktree;
  const { commonDir } = repository;
  const [files, hooks, drivers, submodules] = await Promise.all([
    obeyedFilesIn(folder),
    readHooks(folder),
    readDrivers(folder),
    tryGit(folder, ["submodule", "foreach", "--quiet", "--recursive", String.raw`printf '%s/.git\0' "$displaypath"`]),
  ]);
  const obeyed = [
    ...[".git", COPPICE_FOLDER, tasks, ...PROJECT_SETTINGS, ...EDITOR_AND_SHELL],
    ...files,
    ...splitNul(submodules.stdout),
    ...scriptsOfDrivers(folder, drivers),
  ];
  return {
    folder,
    writable: [folder],
    readable: [commonDir, ...objectStores(join(commonDir, "objects"))],
    readOnly: [...obeyed.map((path) => join(folder, path)), commonDir, ...hooks.files],
    cache: "agents",
    isUsers: true,
  };
}

/** The files in a checkout from which a hook manager, an agent, an editor or a shell takes commands. Git does not look into ignored folders. */
export async function obeyedFilesIn(folder: string): Promise<string[]> {
  const list = async (...flags: string[]) =>
    splitNul((await tryGit(folder, ["ls-files", "-z", "--exclude-standard", ...flags])).stdout);
  const paths = await Promise.all([list("--cached", "--others"), list("--others", "--ignored", "--directory")]);
  return paths.flat().filter((path) => RUNS_BY_ITSELF.test(path) || HOOK_SETTINGS.test(path));
}
