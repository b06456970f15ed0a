import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { looksSecret } from "../../model/secret-variables.ts";

import { MOVING_VARIABLES, usersPath } from "./user-home.ts";

/** Each tool's cache, by its folder in the sandbox's own. The user's would run outside later, with whatever was put in them. */
const CACHES = {
  npm_config_cache: "npm",
  pnpm_config_store_dir: "pnpm-store",
  PNPM_HOME: "pnpm",
  YARN_GLOBAL_FOLDER: "yarn-global",
  BUN_INSTALL_CACHE_DIR: "bun",
  COREPACK_HOME: "corepack",
  UV_CACHE_DIR: "uv",
  PIP_CACHE_DIR: "pip",
  POETRY_CACHE_DIR: "poetry",
  PRE_COMMIT_HOME: "pre-commit",
  COMPOSER_CACHE_DIR: "composer",
  GOMODCACHE: "go-modules",
  GOCACHE: "go-build",
  // The locks on its packages.
  NUGET_SCRATCH: "nuget-scratch",
};

/** Caches that no variable names, and the files by which they are locked, by their usual paths in a home folder. */
export const CACHES_AT_HOME = [
  ...[".cargo/registry/", ".cargo/git/", ".cargo/.package-cache", ".cargo/.package-cache-mutate"],
  ...[".m2/repository/", ".gradle/caches/", ".gradle/wrapper/", ".nuget/"],
];

/** Browsers are too large to download again, so the user's are read where they are. */
const BROWSERS = {
  PLAYWRIGHT_BROWSERS_PATH: "ms-playwright",
  PUPPETEER_CACHE_DIR: "puppeteer",
  CYPRESS_CACHE_FOLDER: "Cypress",
};

/** These lead to what the sandbox hides, or cannot write. */
const OF_THE_DESKTOP = [
  ...["SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "TMUX"],
  ...["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "GIT_ASKPASS", "SSH_ASKPASS", "BASH_ENV", "ENV", "TMP", "TEMP"],
  ...["NPM_CONFIG_CACHE", "npm_config_store_dir", "YARN_CACHE_FOLDER", "NODE_COMPILE_CACHE"],
  ...["GOPATH", "CARGO_TARGET_DIR"],
];

export interface OwnFolders {
  home: string;
  temporary: string;
  cache: string;
}

/** The names of the user's own variables that seem to hold secrets. A proxy's password is needed to reach anything. */
export function secretsIn(env: Record<string, string>): string[] {
  const names = Object.entries(env).flatMap(([name, value]) =>
    value === process.env[name] && looksSecret(name, value) ? name : [],
  );
  // Git refuses to start if one of a numbered pair is missing.
  const settings = Object.keys(env).filter((name) => /^GIT_CONFIG_(COUNT|PARAMETERS|(KEY|VALUE)_\d+)$/.test(name));
  const lendsLogin = settings.some(
    (name) => names.includes(name) || /extraheader|:\/\/[^/\s]*@/i.test(env[name] ?? ""),
  );
  return [...names.filter((name) => !/^(https?|all)_proxy$/i.test(name)), ...(lendsLogin ? settings : [])];
}

export function cacheVariables(cache: string): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)])),
    // Where Berry's cache is in the project, a download reaches other worktrees only through its mirror.
    YARN_ENABLE_MIRROR: "true",
  };
}

/** The environment of a program in the sandbox. */
export function confinedVariables(
  env: Record<string, string>,
  withheld: string[],
  { home, temporary, cache }: OwnFolders,
): Record<string, string> {
  const dropped = new Set([...withheld, ...MOVING_VARIABLES, ...OF_THE_DESKTOP]);
  const modules = goModules();
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !dropped.has(name))),
    ...cacheVariables(cache),
    ...browsers(),
    ...(modules && { GOPROXY: `${pathToFileURL(modules)},${env.GOPROXY || "https://proxy.golang.org,direct"}` }),
    HOME: home,
    TMPDIR: temporary,
    XDG_CACHE_HOME: cache,
    // Java takes the home folder from the account.
    MAVEN_OPTS: `-Duser.home=${home} ${env.MAVEN_OPTS ?? ""}`.trim(),
    GRADLE_USER_HOME: join(home, ".gradle"),
  };
}

/**
 * pnpm refuses a `node_modules` that was filled from another store. On Linux the user's is hidden by an empty folder that
 * can be written, so in their own checkout it goes by that name.
 */
export function usersPnpmStore(checkout: string): Record<string, string> {
  if (process.platform !== "linux") return {};
  const record = join(checkout, "node_modules/.modules.yaml");
  const text = statSync(record, { throwIfNoEntry: false })?.isFile() ? readFileSync(record, "utf8") : "";
  const usual = join(process.env.PNPM_HOME || usersPath(".local/share/pnpm"), "store");
  return { pnpm_config_store_dir: /storeDir"?: "?([^"\n]+)\/v\d+/.exec(text)?.[1] ?? usual };
}

/** What the user has downloaded, and the sandbox uses where it is. */
export function borrowedDownloads(): string[] {
  return [...Object.values(browsers()), goModules() ?? []].flat();
}

function browsers(): Record<string, string> {
  const found = Object.entries(BROWSERS).map(([variable, name]) => {
    const places = [
      process.env[variable] ?? [],
      usersPath(`.cache/${name}`),
      usersPath(`Library/Caches/${name}`),
    ].flat();
    return [variable, places.find(existsSync)];
  });
  return Object.fromEntries(found.filter(([, path]) => path));
}

/** Go can use its cache as a proxy, which also serves the private modules that the user has fetched. */
function goModules(): string | undefined {
  const { GOMODCACHE, GOPATH } = process.env;
  const folder = join(
    GOMODCACHE || join(GOPATH?.split(delimiter)[0] || join(homedir(), "go"), "pkg/mod"),
    "cache/download",
  );
  return existsSync(folder) ? folder : undefined;
}
