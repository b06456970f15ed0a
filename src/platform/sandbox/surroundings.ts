import { existsSync, mkdirSync } from "node:fs";
import { isWithin } from "../../model/text.ts";
import { existing, realPathOf } from "./access.ts";
import { InstalledTools } from "./installed-tools.ts";
import { credentials, localServices, privateFolders } from "./private-places.ts";
import { readToolSettings, type ToolSettings } from "./tool-settings.ts";
import { expandPath } from "./user-home.ts";
import { borrowedDownloads } from "./variables.ts";

/** Certificates, and git's lists of ignored files and attributes. */
const NAMED_FILE = /(?<=(?:cafile|cert|cainfo|excludesfile|attributesfile)\w*\s*[=:]\s*"?)[^"\n]+/gi;

/** What is the same for every program in a project's sandbox. Paths are as the user spells them. */
export interface Surroundings {
  hidden: string[];
  /** Among those. */
  secrets: string[];
  checkouts: string[];
  tools: InstalledTools;
  /** Less whatever is a credential. */
  harmless(paths: string[]): string[];
  readable: string[];
  /** What the settings allow. */
  allowed: { read: string[]; write: string[] };
  toolSettings: ToolSettings;
}

/** `checkouts` begins with the one that has the settings. `ours` are Coppice's own folders. */
export async function lookAround(
  checkouts: string[],
  ours: string[],
  allowances: { read: string[]; write: string[] },
): Promise<Surroundings> {
  const [root = "/"] = checkouts;
  const [read = [], write = []] = [allowances.read, allowances.write].map((paths) =>
    paths.map((path) => expandPath(path, root)),
  );
  for (const path of write) if (!existsSync(path)) mkdirSync(path, { recursive: true });

  const secrets = credentials();
  const folders = existing([...privateFolders(), ...checkouts, ...ours]);
  const tools = new InstalledTools(folders, existing(checkouts));
  const harmless = (paths: string[]) => paths.filter((path) => !isWithin(realPathOf(path), secrets));
  const toolSettings = await readToolSettings(root);
  const namedBySettings = [...toolSettings.files.values()].flatMap((text) => text.match(NAMED_FILE) ?? []);
  return {
    hidden: [...folders, ...secrets],
    secrets,
    checkouts: existing(checkouts),
    tools,
    harmless,
    readable: harmless([
      ...tools.all(),
      ...borrowedDownloads(),
      ...localServices(),
      ...tools.namedBy(namedBySettings.join("\n")),
    ]),
    allowed: { read: read.filter(existsSync), write },
    toolSettings,
  };
}
