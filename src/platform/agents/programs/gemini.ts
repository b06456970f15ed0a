import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { decodeText, isWithin } from "../../../model/text.ts";
import type { Arrange } from "../acp/arrangement.ts";
import { CHANNEL_VARIABLE, readAddress } from "../channel-address.ts";

const TRUST = "GEMINI_CLI_TRUST_WORKSPACE";

/** What a project's `.gemini` may hold that is only words. The rest can bring hooks, servers, policies and variables. */
const ONLY_WORDS = /\.(md|ya?ml)$|^(commands|skills)$/;

/**
 * Gemini CLI loads `GEMINI.md` and MCP servers only in a folder that it trusts, and has never seen a worktree.
 * So a turn gets the trust that the user gave the repository. If they have not said, it is trusted where that runs nothing of the project's.
 */
export const arrange: Arrange = async ({ cwd, checkout, env }) => {
  if (env[TRUST] !== undefined) return {};
  const rules = trustRules(env);
  const folders = [checkout, cwd, readAddress(env[CHANNEL_VARIABLE])?.commonDir].filter((path) => path !== undefined);
  const said = folders.map((folder) => trustIn(folder, rules)).find((trust) => trust !== undefined);
  const isTrusted = said ?? !hasOwnSettings(cwd);
  return isTrusted ? { env: { [TRUST]: "true" } } : {};
};

function hasOwnSettings(folder: string): boolean {
  const settings = join(folder, ".gemini");
  const names = statSync(settings, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(settings) : [];
  return existsSync(join(folder, ".env")) || names.some((name) => !ONLY_WORDS.test(name));
}

type TrustRule = [path: string, level: unknown];

function trustRules(env: Record<string, string>): TrustRule[] {
  const home = env.GEMINI_CLI_HOME || env.HOME || homedir();
  const path = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(home, ".gemini/trustedFolders.json");
  return existsSync(path) ? Object.entries(parse(decodeText(readFileSync(path), path, { lossy: true })) ?? {}) : [];
}

/** As Gemini CLI decides it: of the rules that cover the folder, the one with the longest path. */
function trustIn(folder: string, rules: TrustRule[]): boolean | undefined {
  const covers = ([path, level]: TrustRule) => {
    const covered = realPathOf(level === "TRUST_PARENT" ? dirname(path) : path);
    return isWithin(realPathOf(folder), [covered]);
  };
  const [rule] = rules.filter(covers).sort(([a], [b]) => b.length - a.length);
  return rule && (rule[1] === "TRUST_FOLDER" || rule[1] === "TRUST_PARENT");
}

function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}
