import { dirname, join, posix } from "node:path";
import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import { isWithin } from "../../../model/text.ts";
import {
  EVERYTHING,
  NODE_LOCKS,
  type NodeManager,
  oneOfFiles,
  readManifest,
  type SetupStep,
  type Site,
} from "./step.ts";

export interface PackageJson {
  name: string;
  packageManager: string;
  scripts: Record<string, string>;
  workspaces: string[] | { packages?: string[] };
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
  optionalDependencies: Record<string, string>;
}

const SETTINGS = [".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml", ".pnpmfile.cjs", "bunfig.toml"];
const BERRY_OUTPUTS = [
  ".pnp.cjs",
  ".pnp.js",
  ".pnp.loader.mjs",
  ".pnp.data.json",
  ".yarn/",
  ".yarn/cache/",
  ".yarn/unplugged/",
  ".yarn/install-state.gz",
  ".yarn/build-state.yml",
];
const LIFECYCLE = ["preinstall", "install", "postinstall", "prepare"];

interface Package {
  folder: string;
  manifest: Partial<PackageJson>;
}

export function readPackageJson(folder: string): Partial<PackageJson> {
  return readManifest<PackageJson>(join(folder, "package.json"), JSON.parse);
}

/** The one that the manifest names, or else the one whose lock file is there. */
export function nodeManagerOf({ packageManager }: Partial<PackageJson>, has: (file: string) => boolean): NodeManager {
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(`${packageManager}`)?.[1] as NodeManager | undefined;
  const locked = Object.entries(NODE_LOCKS).find(([lock]) => has(lock))?.[1];
  return declared ?? locked ?? (has("pnpm-workspace.yaml") ? "pnpm" : "npm");
}

/** Corepack, which comes with Node, can stand in for pnpm and Yarn. */
export function nodeProgram(manager: NodeManager, has: (program: string) => boolean): string {
  return (manager === "pnpm" || manager === "yarn") && !has(manager) && has("corepack")
    ? `corepack ${manager}`
    : manager;
}

/** Installs a project's packages, and then runs its own lifecycle scripts. `given` is the user's own install command. */
export function nodeSteps(site: Site, folder: string, given?: string): SetupStep[] {
  const packages = packagesIn(site, folder);
  const manifest = packages.at(-1)?.manifest ?? {};
  const has = (file: string) => site.files.has(folder + file);
  const manager = nodeManagerOf(manifest, has);
  const program = nodeProgram(manager, site.has);
  const isLocked = Object.entries(NODE_LOCKS).some(([lock, its]) => its === manager && has(lock));
  const isBerry = manager === "yarn" && usesBerry(site, folder, manifest);
  const isFirstYarn = manager === "yarn" && !isBerry;
  const wanted = packages.flatMap(({ folder, manifest }) =>
    Object.values(dependenciesIn(manifest)).map((range) => ({ folder, range })),
  );

  const command = given ?? installCommand(isBerry ? "berry" : manager, program, isLocked);
  // Some managers copy a local package, and the copy must not outlast a change to it.
  const local = wanted.flatMap(
    ({ folder, range }) =>
      /^(?:file:|(?=\.\.?\/))(.+)/
        .exec(range)
        ?.slice(1)
        .map((path) => posix.join(folder, path)) ?? [],
  );
  const isSetting = oneOfFiles(folder, ...Object.keys(NODE_LOCKS), ...SETTINGS);
  const manifests = new Set(packages.map(({ folder }) => `${folder}package.json`));
  const inputs = [...local, `${folder}patches`, `${folder}.yarn`];
  const dependsOn = (path: string) => manifests.has(path) || isSetting(path) || isWithin(path, inputs);
  const install: SetupStep = {
    name: given ?? `${manager} install`,
    folder,
    command,
    dependsOn,
    download: {
      command: downloadCommand(isBerry ? "berry" : manager, program, isLocked),
      // The first may be untracked, as it often holds a token. pnpm runs the second.
      files: [
        `${folder}.npmrc`,
        ...[...site.files].filter((path) => dependsOn(path) && !path.endsWith(".pnpmfile.cjs")),
      ],
      fillsOwnCache: isFirstYarn,
    },
    outputs: [
      ...packages.map(({ folder }) => `${folder}node_modules/`),
      ...(isBerry ? berryOutputs(site, folder) : []),
    ],
    // The others have a store of their own, and write the worktree's path into what they install.
    isShared: given === undefined && (manager === "npm" || isFirstYarn),
  };
  const isVendored = [...site.files].some((path) => path.startsWith(`${folder}node_modules/`));
  const needsInstall = given !== undefined || ((wanted.length > 0 || packages.length > 1 || isBerry) && !isVendored);
  const builds = given?.includes("--ignore-scripts")
    ? []
    : packages.flatMap((each) => lifecycleSteps(each, program, isBerry));
  return [...(needsInstall ? [install] : []), ...builds];
}

/** Yarn 2 and later, which share a name and a lock file's name with Yarn 1, and little else. */
function usesBerry({ path, files }: Site, folder: string, { packageManager }: Partial<PackageJson>): boolean {
  const lock = readManifest<{ text: string }>(join(path, folder, "yarn.lock"), (text) => ({ text })).text ?? "";
  return (
    files.has(`${folder}.yarnrc.yml`) || /^yarn@([2-9]|\d\d)/.test(`${packageManager}`) || /^__metadata:/m.test(lock)
  );
}

/** A project may commit any of these, and then they come with the commit. */
function berryOutputs({ files }: Site, folder: string): string[] {
  const tracked = [...files];
  return BERRY_OUTPUTS.map((path) => folder + path).filter((path) => !tracked.some((file) => file.startsWith(path)));
}

/** Third parties' scripts run here, once. The project's own are steps apart, since they may build its code. */
function installCommand(manager: NodeManager | "berry", program: string, isLocked: boolean): string {
  const locked = (yes: string, no: string) => (isLocked ? yes : no);
  switch (manager) {
    case "npm":
      return `npm ${locked("ci", "install --no-package-lock")} --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund && npm rebuild`;
    case "pnpm":
      return `${program} install ${locked("--frozen-lockfile", "--no-lockfile")} --prefer-offline --package-import-method=clone-or-copy`;
    case "yarn":
      return `${program} install ${locked("--frozen-lockfile", "--no-lockfile")} --production=false --prefer-offline --non-interactive`;
    case "berry":
      return `${program} install ${locked("--immutable", "--no-immutable")}`;
    case "bun":
      return `bun install ${locked("--frozen-lockfile", "--no-save")} --backend=copyfile`;
  }
}

function downloadCommand(manager: NodeManager | "berry", program: string, isLocked: boolean): string {
  switch (manager) {
    case "npm":
      return `npm ${isLocked ? "ci" : "install"} --include=dev --ignore-scripts --no-audit --no-fund`;
    case "pnpm":
      return `${program} ${isLocked ? "fetch" : "install"} --ignore-scripts --store-dir "$pnpm_config_store_dir"`;
    case "yarn":
      return `${program} install --ignore-scripts --production=false --non-interactive`;
    case "berry":
      return `${program} install --mode=skip-build`;
    case "bun":
      return "bun install --ignore-scripts";
  }
}

function lifecycleSteps(
  { folder, manifest: { scripts = {} } }: Package,
  program: string,
  isBerry: boolean,
): SetupStep[] {
  // Except with Berry, running `install` runs its `pre` and `post` scripts too.
  const implied = scripts.install && !isBerry ? ["preinstall", "postinstall"] : [];
  const names = LIFECYCLE.filter((name) => scripts[name] && !implied.includes(name));
  return names.map((name) => ({
    name: `${program} run ${name}`,
    command: `${program} run ${name}`,
    folder,
    dependsOn: EVERYTHING,
  }));
}

/** Each comes after those that it depends on, and the project itself is last. */
function packagesIn({ path, files }: Site, top: string): Package[] {
  const manifest = readPackageJson(join(path, top));
  const { workspaces } = manifest;
  const listed = readManifest<{ packages: string[] }>(join(path, top, "pnpm-workspace.yaml"), parseYaml).packages;
  const patterns = [listed ?? (Array.isArray(workspaces) ? workspaces : workspaces?.packages) ?? []]
    .flat()
    .map((each) => `${each}`.replace(/\/$/, ""));
  const ignore = patterns.filter((each) => each.startsWith("!")).map((each) => each.slice(1));
  const isMember = picomatch(
    patterns.filter((each) => each && !each.startsWith("!")),
    { ignore },
  );
  const members = [...files]
    .filter(
      (file) =>
        file.startsWith(top) &&
        file.endsWith("/package.json") &&
        isMember(dirname(file.slice(top.length))) &&
        dirname(file.slice(top.length)) !== ".",
    )
    .map((file) => ({ folder: `${dirname(file)}/`, manifest: readPackageJson(join(path, dirname(file))) }));

  const ordered: Package[] = [];
  for (let left = members; left.length > 0; left = left.filter((each) => !ordered.includes(each))) {
    const names = new Set(left.map(({ manifest }) => manifest.name));
    const free = left.filter(({ manifest }) => !Object.keys(dependenciesIn(manifest)).some((name) => names.has(name)));
    ordered.push(...(free.length > 0 ? free : left));
  }
  return [...ordered, { folder: top, manifest }];
}

function dependenciesIn({
  dependencies,
  devDependencies,
  optionalDependencies,
}: Partial<PackageJson>): Record<string, string> {
  return { ...dependencies, ...devDependencies, ...optionalDependencies };
}
