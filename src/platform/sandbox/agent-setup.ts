import { existsSync, readFileSync, statSync } from "node:fs";
import type { AgentNeeds } from "./agent-needs.ts";
import { usersPath, type Variables } from "./user-home.ts";

/** An agent's needs, as this user has set it up. */
export interface AgentSetup {
  /** Usual paths in a home folder, each with where the user has it. */
  settings: Map<string, string>;
  logins: Map<string, string>;
  memory: string[];
  isOwnVariable(name: string): boolean;
  hosts: string[];
  /** The commands of its hooks, servers and key helpers, and the files that its settings name. */
  commands: string[];
}

export const NO_AGENT: AgentSetup = {
  ...{ settings: new Map(), logins: new Map(), memory: [], hosts: [], commands: [] },
  isOwnVariable: () => false,
};

const VARIABLE_REFERENCE = /(?:\{env:|\$\{?|(?:env_key|_env_var)\s*=\s*["'])([A-Za-z_]\w*)/g;
const PROVIDER_URL = /(?:base_?url|endpoint)\\?["']?\s*[=:]\s*\\?["']?(https?:\/\/[^\s"'\\]+)/gi;
const COMMAND =
  /\b(?:command|args|apiKeyHelper|plugin|instructions)"?\s*[=:]\s*(\[[^\]]*\]|"(?:[^"\\]|\\.)*")|\{file:([^}]+)/g;
const FILE_VARIABLES = ["OPENCODE_CONFIG", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GOOGLE_APPLICATION_CREDENTIALS"];

export function readAgentSetup(needs: AgentNeeds, env: Variables): AgentSetup {
  const locate = (paths: string[]) =>
    new Map(paths.map((usual) => [usual, usersPath(usual, env)] as const).filter(([, path]) => existsSync(path)));
  const files = [...locate(needs.settings).values(), env.OPENCODE_CONFIG ?? ""].filter(
    (path) => /\.(jsonc?|toml|env)$/.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile(),
  );
  const variables = Object.entries(env).filter(
    ([name]) => name.match(needs.variables) || name.startsWith("GOOGLE_GENAI"),
  );
  const text = [...files.map((path) => readFileSync(path, "utf8")), ...variables.map((entry) => entry.join("="))].join(
    "\n",
  );

  const all = [needs, ...needs.clouds.filter(({ sign }) => sign.test(text))];
  const referenced = new Set(captures(text, VARIABLE_REFERENCE));
  const isOwnVariable = (name: string) => referenced.has(name) || all.some(({ variables }) => variables.test(name));
  return {
    settings: locate(all.flatMap(({ settings }) => settings)),
    logins: locate(needs.logins),
    memory: needs.memory,
    isOwnVariable,
    hosts: [...all.flatMap(({ hosts }) => hosts), ...captures(text, PROVIDER_URL).flatMap(hostOf)],
    commands: [
      ...captures(text, COMMAND).map((command) => command.replace(/^["[]|["\]]$|\\(?=")|,|file:\/\//g, " ")),
      ...FILE_VARIABLES.filter(isOwnVariable).flatMap((name) => (env[name] ? `"${env[name]}"` : [])),
    ],
  };
}

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, first, second]) => first ?? second ?? "");
}

function hostOf(address: string): string[] {
  if (!URL.canParse(address)) return [];
  const { hostname, port, protocol } = new URL(address);
  return [`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
}

export const CLAUDE_STATE = ".claude.json";

/** That file also has what Claude Code knows of each of the user's projects, such as the tokens of their servers. */
export function withoutOtherProjects(path: string, folder: string): string {
  try {
    const { projects = {}, ...rest } = JSON.parse(readFileSync(path, "utf8"));
    return JSON.stringify({ ...rest, projects: { [folder]: projects[folder] } });
  } catch {
    return "{}";
  }
}
