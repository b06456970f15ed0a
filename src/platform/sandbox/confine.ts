import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin, shellWords } from "../../model/text.ts";
import type { Enclosure, Launch } from "../process/enclosure.ts";
import { STAND_IN_MARK } from "../project/paths.ts";
import { removeFolder } from "../store/remove-folder.ts";
import { canRead, existing, type FileAccess, linksOnTheWay, simplified } from "./access.ts";
import { explain, type Restrictions } from "./advice.ts";
import { agentNeedsOf } from "./agent-needs.ts";
import { type AgentSetup, CLAUDE_STATE, NO_AGENT, readAgentSetup, withoutOtherProjects } from "./agent-setup.ts";
import { Home } from "./home.ts";
import type { SharedLogin } from "./login.ts";
import { isLoopback, relayLoopback } from "./loopback.ts";
import type { Place } from "./place.ts";
import { secretsBeside } from "./private-places.ts";
import { wrap } from "./runtime.ts";
import type { Surroundings } from "./surroundings.ts";
import { usersPath } from "./user-home.ts";
import { CACHES_AT_HOME, cacheVariables, confinedVariables, secretsIn, usersPnpmStore } from "./variables.ts";

export interface Confinement {
  settings: Restrictions["settings"];
  surroundings: Surroundings;
  place: Place;
  settingsFile: string;
  stateDir: string;
  conversations: string;
  /** A new folder for this program alone, and the package cache that it shares with others. */
  scratch: string;
  cache: string;
}

/** These decide what code a program loads, and may lead into the worktree, so they take effect only inside. */
const LOADS_CODE = /^(PATH$|(DY)?LD_)/;

/** Gives a program a home, an environment and a view of the files, and the command that starts it with those. */
export async function confine({ command, env: given }: Launch, confinement: Confinement): Promise<Enclosure> {
  const { settings, surroundings, place, scratch, cache } = confinement;
  const needs = place.agent && agentNeedsOf(place.agent.name, command);
  const agent = needs ? readAgentSetup(needs, given) : NO_AGENT;
  const folders = { home: join(scratch, "home"), temporary: join(scratch, "tmp"), cache };
  const withheld = secretsIn(given).filter((name) => !settings.passEnv.includes(name) && !agent.isOwnVariable(name));
  const env = { ...confinedVariables(given, withheld, folders), ...(place.isUsers && usersPnpmStore(place.folder)) };
  mkdirSync(folders.temporary, { recursive: true });

  const home = new Home(folders.home);
  const { access, links, logins } = furnish(
    home,
    agent,
    [...(place.agent ? command : []), ...agent.commands],
    { given, env },
    confinement,
  );
  const hosts = settings.sandbox.network && [...settings.sandbox.network, ...agent.hosts];
  const relays = await relayLoopback(process.platform === "linux" ? (hosts ?? []) : [], folders.temporary);
  const script = [
    relays.script,
    ...links,
    ...prelude(env, hosts, access, confinement),
    `exec ${shellWords(...command)}`,
  ].join("\n");
  const wrapped = await wrap(
    script,
    access,
    hosts?.filter((host) => !isLoopback(host)),
  );
  return {
    command: ["/bin/sh", "-c", wrapped.script],
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !LOADS_CODE.test(name))),
      PATH: "/usr/bin:/bin",
    },
    explain: (output) =>
      explain(output, {
        ...{
          settings,
          settingsFile: confinement.settingsFile,
          surroundings,
          access,
          withheld,
          folder: place.folder,
          home: home.path,
        },
        withLogins: surroundings.toolSettings.withLogins.filter((path) => !surroundings.allowed.read.includes(path)),
        refusedHosts: wrapped.refusedHosts(),
      }),
    close() {
      for (const each of [wrapped, relays, ...logins]) each.close();
      discard(scratch);
    },
  };
}

function furnish(
  home: Home,
  agent: AgentSetup,
  commands: string[],
  { given, env }: Record<"given" | "env", Record<string, string>>,
  { surroundings, place, conversations, scratch, cache }: Confinement,
): { access: FileAccess; links: string[]; logins: SharedLogin[] } {
  const { hidden, tools, harmless, allowed, toolSettings } = surroundings;
  const isAllowed = (usual: string) => [...allowed.read, ...allowed.write].includes(usersPath(usual));
  for (const [usual, text] of toolSettings.files)
    if (isAllowed(usual)) home.show(usual, usersPath(usual));
    else home.write(usual, text);
  // Before version 11, pnpm takes this only from a file.
  home.write(
    ".config/pnpm/rc",
    `${toolSettings.files.get(".config/pnpm/rc") ?? ""}\nstore-dir=${env.pnpm_config_store_dir}\n`,
  );
  // Only Yarn 1 reads this file. Berry would obey a variable too, and write its path into the project's `.pnp.cjs`.
  home.write(".config/yarn/config", `--cache-folder ${JSON.stringify(yarnCache(place, join(home.path, ".cache")))}\n`);
  // Agents run their commands in login shells, which begin with the system's `PATH`.
  for (const profile of [".profile", ".zprofile"]) home.write(profile, `export PATH=${shellWords(env.PATH ?? "")}\n`);
  for (const usual of CACHES_AT_HOME) home.keep(usual, cache);

  const memory =
    place.agent && agent.memory.length > 0 ? join(conversations, encodeURIComponent(place.agent.memory)) : undefined;
  const resumes = memory && !existsSync(memory) ? place.agent?.resumes : undefined;
  if (memory) for (const usual of agent.memory) home.keep(usual, memory);
  if (resumes) for (const usual of agent.memory) home.bringConversation(usual, usersPath(usual, given), resumes);
  const agentsFolders = [...agent.settings].flatMap(([usual, path]) => home.lend(usual, path));
  if (agent.settings.has(CLAUDE_STATE))
    home.write(CLAUDE_STATE, withoutOtherProjects(agent.settings.get(CLAUDE_STATE) ?? "", place.folder));
  const copies = [...agent.logins].map(([usual, users], index) => ({
    usual,
    users,
    copy: join(scratch, `login-${index}`),
  }));
  const logins = copies.map(({ usual, users, copy }) => home.addLogin(usual, users, copy));

  const named = [...commands, ...(place.commands ?? [])].flatMap((command) => tools.namedBy(command));
  const tooling = [...surroundings.readable, ...harmless(named)];
  const readable = [...tooling, ...agentsFolders, ...allowed.read];
  home.showAll([...readable, ...allowed.write]);
  const own = [home.path, env.TMPDIR, cache, place.ownCache, memory, ...copies.map(({ copy }) => copy)];
  const access = simplified({
    hidden: [...hidden, ...existing(secretsBeside(existing(tooling).filter((path) => isWithin(path, hidden))))],
    readable: existing([...readable, place.folder, ...place.readable]),
    writable: existing([...own, ...place.writable, ...allowed.write]),
    readOnly: existing(place.readOnly),
  });
  // A link in a hidden folder is hidden too, so on Linux it is made again in the empty folder that stands there.
  const links = [...linksOnTheWay([...readable, ...allowed.write, ...place.readable])]
    .filter(([link]) => process.platform === "linux" && !canRead(access, link))
    .map(
      ([link, target]) =>
        `${shellWords("mkdir", "-p", dirname(link))}; ${shellWords("ln", "-s", target, link)} 2>/dev/null`,
    );
  return { access, links, logins };
}

/** Two of Yarn 1 at once ruin a cache that they share, and its mutex hangs an install that a `postinstall` starts. */
function yarnCache({ ownCache }: Place, otherwise: string): string {
  return join(ownCache ?? otherwise, "yarn");
}

/** Shell commands that run inside, before the program. */
function prelude(
  env: Record<string, string>,
  hosts: string[] | undefined,
  access: FileAccess,
  { stateDir, surroundings }: Confinement,
): string[] {
  const loaders = Object.entries(env).filter(([name]) => LOADS_CODE.test(name));
  // The library sets its own temporary folder, and has private addresses go around its proxy, where there is no way out.
  const network = hosts
    ? { TMPDIR: env.TMPDIR, NO_PROXY: directHosts(hosts), no_proxy: directHosts(hosts), NODE_USE_ENV_PROXY: "1" }
    : {};
  const exports = [...loaders, ...Object.entries(network)].map(([name, value]) => `${name}=${value}`);
  // On Linux what is hidden is an empty folder. A store could be made in it, and what is written there would seem to be kept.
  const standIns = surroundings.checkouts.filter(
    (checkout) => process.platform === "linux" && !canRead(access, checkout),
  );
  return [
    `true 2>/dev/null >${shellWords(join(stateDir, STAND_IN_MARK))}`,
    ...standIns.map((folder) => `${shellWords("/bin/chmod", "a-w", folder)} 2>/dev/null`),
    shellWords("export", ...exports),
  ];
}

function directHosts(hosts: string[]): string {
  return ["localhost", "127.0.0.1", "::1", ...hosts.filter(isLoopback).map((host) => host.replace(/:\d+$/, ""))].join();
}

/** Confines only its writing, to the place and the package cache. It has the user's logins, so it must run none of the project's code. */
export async function confineWithLogins(
  { command, env }: Launch,
  { place, scratch, cache }: Confinement,
): Promise<Enclosure> {
  mkdirSync(scratch, { recursive: true });
  const writable = existing([...place.writable, scratch, cache, place.ownCache]);
  const wrapped = await wrap(
    `exec ${shellWords(...command)}`,
    { hidden: [], readable: [], writable, readOnly: [] },
    undefined,
  );
  // These hold package managers themselves, and the sandbox's copies are not to be trusted with logins.
  const { PNPM_HOME, COREPACK_HOME, ...caches } = cacheVariables(cache);
  return {
    command: ["/bin/sh", "-c", wrapped.script],
    env: {
      ...env,
      ...caches,
      YARN_CACHE_FOLDER: yarnCache(place, scratch),
      TMPDIR: scratch,
      XDG_CACHE_HOME: cache,
      COREPACK_HOME: env.COREPACK_HOME ?? usersPath(".cache/node/corepack"),
    },
    explain: () => [],
    close() {
      wrapped.close();
      discard(scratch);
    },
  };
}

/** Nothing waits for this. What it leaves goes with the supervisor's temporary folder. */
function discard(scratch: string): void {
  removeFolder(scratch).catch(() => {});
}
