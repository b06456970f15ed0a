import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { isWithin } from "../../model/text.ts";

export type Variables = Record<string, string | undefined>;

/** Variables that move something out of its usual place in the home folder: that place, and what to add to the value. */
const MOVES: [variable: string, usual: string, suffix?: string][] = [
  ["XDG_CONFIG_HOME", ".config"],
  ["XDG_DATA_HOME", ".local/share"],
  ["XDG_STATE_HOME", ".local/state"],
  ["XDG_CACHE_HOME", ".cache"],
  ["NPM_CONFIG_USERCONFIG", ".npmrc"],
  ["npm_config_userconfig", ".npmrc"],
  ["PIP_CONFIG_FILE", ".pip/pip.conf"],
  ["CARGO_HOME", ".cargo"],
  ["GRADLE_USER_HOME", ".gradle"],
  ["GIT_CONFIG_GLOBAL", ".gitconfig"],
  ["GNUPGHOME", ".gnupg"],
  ["DOCKER_CONFIG", ".docker"],
  ["GH_CONFIG_DIR", ".config/gh"],
  ["CLAUDE_CONFIG_DIR", ".claude"],
  ["CLAUDE_CONFIG_DIR", ".claude.json", ".claude.json"],
  ["CODEX_HOME", ".codex"],
  ["GEMINI_CLI_HOME", ".gemini", ".gemini"],
  ["OPENCODE_CONFIG_DIR", ".config/opencode"],
  ["ZDOTDIR", ".zshenv", ".zshenv"],
];

/** A program in the sandbox has a home of its own, in which everything is at its usual place. */
export const MOVING_VARIABLES = MOVES.map(([variable]) => variable);

/** Where the user has what is usually at this path in a home folder. */
export function usersPath(usual: string, env: Variables = process.env): string {
  const [variable, place, suffix = ""] = MOVES.findLast(([name, place]) => env[name] && isWithin(usual, [place])) ?? [];
  return variable && place ? join(env[variable] ?? "", suffix, usual.slice(place.length)) : join(homedir(), usual);
}

/** A path as a person writes it in settings or in a command. */
export function expandPath(path: string, from = "/"): string {
  return resolve(from, path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir));
}

export function abbreviated(path: string): string {
  return isWithin(path, [homedir()]) ? `~${path.slice(homedir().length)}` : path;
}

/** `HOME` may name another folder. A container's user may have no account. */
export function accountsHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    return homedir();
  }
}
