import { join } from "node:path";
import { splitNul, tryGit } from "../git/git.ts";
import { readHooks } from "../git/hooks.ts";
import { COPPICE_FOLDER } from "../project/paths.ts";
import type { Settings } from "../project/settings.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Place } from "../sandbox/place.ts";
import { PROJECT_SETTINGS } from "../sandbox/placeholders.ts";
import { readDrivers, scriptsOfDrivers } from "./drivers.ts";
import { obeyedPathsIn } from "./obeyed.ts";
import { objectStores, worktreePlace } from "./places.ts";

/** What the sandbox gives a program that works in a checkout: its files, but nothing that git, Coppice or an agent would obey later. */
export async function checkoutPlace({ repository }: Workspace, { tasks }: Settings, folder: string): Promise<Place> {
  const inWorktree = worktreePlace(folder, "agents");
  if (inWorktree) return inWorktree;
  const { commonDir } = repository;
  const [files, hooks, drivers, submodules] = await Promise.all([
    obeyedPathsIn(folder),
    readHooks(folder),
    readDrivers(folder),
    tryGit(folder, ["submodule", "foreach", "--quiet", "--recursive", String.raw`printf '%s/.git\0' "$displaypath"`]),
  ]);
  const obeyed = [
    ...[".git", COPPICE_FOLDER, tasks, ...PROJECT_SETTINGS],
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
