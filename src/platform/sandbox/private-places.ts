import { readdirSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { existing } from "./access.ts";
import { accountsHome, usersPath } from "./user-home.ts";

/** The home folder is hidden whole. These stay so even inside a tool's folder, or when a command names them. */
const CREDENTIALS_AT_HOME = [
  ...[".ssh", ".gnupg", ".password-store", ".netrc", ".git-credentials", ".gitconfig", ".pgpass", ".vault-token"],
  ...[".aws", ".azure", ".kube", ".docker", ".config/gcloud", ".config/gh", ".config/git/credentials"],
  ...[".npmrc", ".yarnrc.yml", ".pypirc", ".gem/credentials", ".m2/settings.xml", ".gradle/gradle.properties"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".local/share/keyrings", ".local/share/gem/credentials"],
  ...[".composer/auth.json", ".config/composer/auth.json", ".claude.json", ".claude/.credentials.json"],
  ...[".codex/auth.json", ".gemini/oauth_creds.json", ".gemini/.env", ".local/share/opencode"],
];

/** Root owns these, and keeps its identity in the sandbox. */
const CREDENTIALS_OF_ROOT = ["/etc/shadow", "/etc/ssh", "/etc/ssl/private", "/var/lib/docker"];

const CREDENTIAL_VARIABLES = [
  ...["SSH_AUTH_SOCK", "DOCKER_HOST", "CONTAINER_HOST", "KUBECONFIG", "XAUTHORITY", "NETRC", "PGPASSFILE"],
  ...["AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "GOOGLE_APPLICATION_CREDENTIALS"],
];

/** These hold the sockets of container engines, key agents, terminals and the desktop, any of which would run a command outside. */
const SOCKET_FOLDERS = [
  "/run",
  "/var/run",
  "/var/snap/lxd",
  "/var/lib/lxd",
  "/var/lib/incus",
  "/mnt/wsl/docker-desktop",
];

/** Name look-ups, databases and NixOS's programs. */
const SERVICES = /^(postgresql|mysqld?|mariadb|redis|memcached|resolvconf|nscd|current-system|opengl-driver)/;
const DATABASE_SOCKETS = /^(\.s\.PGSQL\.\d+|mysqlx?\.sock|mongodb-\d+\.sock|redis\.sock)$/;

const SECRET_FILE =
  /^(\.env(\..*)?|\.envrc|\.npmrc|\.netrc|.*\.key|id_(rsa|ed25519|ecdsa)|(credentials|secrets)\.(json|ya?ml|toml))$/;

/** Folders that are hidden, but for the tools in them. */
export function privateFolders(): string[] {
  const homes = [
    homedir(),
    accountsHome(),
    ...[".config", ".local/share", ".local/state", ".cache"].map((name) => usersPath(name)),
  ];
  const folders = [...homes, "/tmp", tmpdir(), process.env.XDG_RUNTIME_DIR, "/mnt/c/Users", ...SOCKET_FOLDERS];
  return existing(folders).filter((folder) => folder !== "/");
}

export function credentials(): string[] {
  const named = CREDENTIAL_VARIABLES.flatMap(
    (name) => process.env[name]?.match(/(?<=^|:|^unix:\/\/)\/[^/][^:]*/g) ?? [],
  );
  const atHome = CREDENTIALS_AT_HOME.flatMap((path) => [usersPath(path), join(accountsHome(), path)]);
  return existing([...atHome, ...named, ...(process.getuid?.() === 0 ? CREDENTIALS_OF_ROOT : [])]);
}

/** A tool may be a project of the user's, linked from where they work on it. */
export function secretsBeside(tools: string[]): string[] {
  const folders = tools.filter((path) => basename(path) !== "node_modules" && statSync(path).isDirectory());
  return folders.flatMap((folder) => matching(folder, SECRET_FILE));
}

/** What ordinary work needs from the folders of sockets. */
export function localServices(): string[] {
  return existing([
    ...matching("/run", SERVICES),
    ...matching("/tmp", DATABASE_SOCKETS),
    "/etc/resolv.conf",
    "/run/systemd/resolve",
  ]);
}

function matching(folder: string, pattern: RegExp): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  } catch {
    // It is not there, or not the user's to list.
    return [];
  }
}
