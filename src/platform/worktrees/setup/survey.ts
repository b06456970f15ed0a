import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "../../../model/text.ts";
import { git, splitNul } from "../../git/git.ts";
import { NODE_LOCKS, PROJECT_MANIFESTS } from "./step.ts";

/** What the user's checkout shows about how the project is set up. */
export interface Survey {
  /** The projects below the top that are in use, each ending in `/`. Examples and fixtures have manifests too. */
  folders: string[];
  hasPython: boolean;
}

const LOCKS = [...Object.keys(NODE_LOCKS), "uv.lock", "poetry.lock", "Gemfile.lock", "composer.lock"];

/** One is in use if the user has installed its packages, or the check names it. A workspace's member has no lock file. */
export async function surveyCheckout(root: string, check = ""): Promise<Survey> {
  const pathspecs = ["*.py", ...[...PROJECT_MANIFESTS, ...LOCKS].map((name) => `:(glob)**/${name}`)];
  const files = new Set(splitNul(await git(root, ["ls-files", "-z", "--", ...pathspecs])));
  const words = check.split(/[\s"'=;&|()]+/).map((word) => word.replace(/^\.\/|\/$/g, ""));
  const isInUse = (folder: string) =>
    words.some((word) => isWithin(word, [folder])) ||
    ["node_modules", ".venv", "venv", "vendor"].some((name) => existsSync(join(root, folder, name)));
  const standsAlone = (folder: string, manifest: string) =>
    !files.has(manifest) || LOCKS.some((lock) => files.has(`${folder}/${lock}`));
  const manifests = [...files].filter((path) => path.includes("/") && PROJECT_MANIFESTS.includes(basename(path)));
  const folders = manifests
    .filter((path) => standsAlone(dirname(path), basename(path)) && isInUse(dirname(path)))
    .map((path) => `${dirname(path)}/`);
  return { folders: [...new Set(folders)], hasPython: [...files].some((path) => path.endsWith(".py")) };
}
