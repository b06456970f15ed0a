import { readFileSync, statSync } from "node:fs";
import { looksSecret } from "../../model/secret-variables.ts";
import { parseSettings, renderSettings } from "../git/config.ts";
import { tryGit } from "../git/git.ts";
import { usersPath } from "./user-home.ts";

/** They say which registries, mirrors and certificates to use, and may also hold the logins for them. */
const SETTINGS_FILES = [
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", ".config/pnpm/rc", ".config/pnpm/config.yaml"],
  ...[".pip/pip.conf", ".config/pip/pip.conf", ".config/uv/uv.toml", ".config/pypoetry/config.toml", ".condarc"],
  ...[".cargo/config.toml", ".config/go/env", ".gemrc", ".m2/settings.xml", ".gradle/gradle.properties"],
  ...[".config/mise/config.toml", ".config/git/ignore", ".config/git/attributes"],
];

const LOGIN_KEY = String.raw`["']?[\w./:@-]*?(?:auth|token|pass|secret|key|credential)\w*["']?[ \t]*`;
/** With any lines below it that continue its value. */
const LOGIN_LINE = new RegExp(
  String.raw`^([ \t]*)[#;]?[ \t]*${LOGIN_KEY}(?:[=:]|(?<=["'][ \t]+)["']).*(?:\r?\n\1[ \t]+.*)*(?:\r?\n)?`,
  "gim",
);
/** In a table on one line. */
const LOGIN_ENTRY = new RegExp(
  String.raw`(?<=\{[^}\n]*)(?:,[ \t]*${LOGIN_KEY}[=:]VALUE|(?<=\{[ \t]*)${LOGIN_KEY}[=:]VALUE,?)`.replaceAll(
    "VALUE",
    String.raw`[ \t]*(?:"[^"\n]*"|'[^'\n]*'|[^,}\n]*)`,
  ),
  "gi",
);
const MAVEN_LOGINS = /<(servers|password|passphrase)>[\s\S]*?<\/\1>/g;
const USER_IN_URL = /(?<=\w:\/\/)[^\s/@]+@/g;
/** Git settings that lend a login, or need one. What `include` names is listed in its place. */
const GIT_LOGINS =
  /^(credential|include|includeif|url|sendemail)\.|\.(extraheader|gpgsign|sshcommand|askpass|fsmonitor)$/;

export interface ToolSettings {
  /** By their usual paths in a home folder. */
  files: Map<string, string>;
  /** The user's own files from which a login was taken. */
  withLogins: string[];
}

/** The user's settings for git and package managers, less their logins. */
export async function readToolSettings(root: string): Promise<ToolSettings> {
  const settings: ToolSettings = { files: new Map([[".gitconfig", await gitSettings(root)]]), withLogins: [] };
  for (const usual of SETTINGS_FILES) {
    const path = usersPath(usual);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    const text = readFileSync(path, "utf8");
    const safe = withoutLogins(text);
    settings.files.set(usual, safe);
    if (safe !== text) settings.withLogins.push(path);
  }
  return settings;
}

export function withoutLogins(text: string): string {
  const lines = text
    .replace(/^\uFEFF/, "")
    .replace(MAVEN_LOGINS, "")
    .replace(LOGIN_ENTRY, "")
    .replace(LOGIN_ENTRY, "")
    .replace(LOGIN_LINE, "")
    .replace(USER_IN_URL, "")
    .split("\n");
  return lines.filter((line) => !looksSecret("", line)).join("\n");
}

async function gitSettings(root: string): Promise<string> {
  const { stdout } = await tryGit(root, ["config", "--global", "--includes", "--list", "-z"]);
  return renderSettings(
    parseSettings(stdout).filter(
      ([key, value]) => !GIT_LOGINS.test(key) && !looksSecret(key.replaceAll(".", "_"), value),
    ),
  );
}
