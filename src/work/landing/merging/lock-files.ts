import { basename } from "node:path";
import { nodeProgram } from "../../../platform/worktrees/setup/node.ts";
import type { Reader } from "./entries.ts";
import { jsonReader } from "./formats/json.ts";
import { lineReader, readIndented } from "./formats/line-lists.ts";
import { tomlReader } from "./formats/toml.ts";
import { yamlReader } from "./formats/yaml.ts";
import { mapVersions, type Versions } from "./hunks.ts";
import { mergeFile } from "./merge-file.ts";

/** A kind of lock file, and the program that writes it. */
export interface LockTool {
  name: string;
  /** Brings the lock file in line with its manifests. It keeps what is pinned, installs nothing and runs no scripts. */
  command: string;
  read: Reader;
  /** Each match is a package's name and version. Absent where the manifest has the pins. */
  pins?: RegExp;
  /** Sums up the manifest, so any two changes to that differ here. */
  digest?: RegExp;
}

const ALL_SETS = () => true;
const JSON_LOCK = { read: jsonReader(ALL_SETS) };
const TOML_LOCK = { read: tomlReader(ALL_SETS), pins: /^name = "(.+)"\r?\nversion = "(.+)"/gm };
const NPM: LockTool = {
  ...JSON_LOCK,
  name: "npm",
  command: "npm install --package-lock-only --ignore-scripts --prefer-offline --no-audit --no-fund",
  pins: /"(?:.*node_modules\/)?([^"\n]+)": \{\s+(?:"name": .*\s+)?"version": "(.+)"/g,
};
const BUNDLER: LockTool = {
  name: "Bundler",
  command: "bundle lock",
  read: readIndented,
  pins: /^ {4}(\S+) \((.+)\)/gm,
};

/** Tells whether a program is installed. */
type Has = (program: string) => boolean;

/** By the lock file's name. `lock` is the target's version of it. */
const TOOLS: Record<string, LockTool | ((lock: string, has: Has) => LockTool)> = {
  "package-lock.json": NPM,
  "npm-shrinkwrap.json": NPM,
  "pnpm-lock.yaml": (_, has) => ({
    name: "pnpm",
    command: `${nodeProgram("pnpm", has)} install --lockfile-only --no-frozen-lockfile --ignore-scripts --prefer-offline`,
    read: yamlReader(ALL_SETS),
    pins: /^ {2}['"]?\/?((?:@[^/\s]+\/)?[^\s@/'"]+)[@/](\d[^\s:_('"]*)/gm,
  }),
  "yarn.lock": (lock, has) => ({
    ...yarnOf(lock, nodeProgram("yarn", has)),
    name: "Yarn",
    pins: /^"?(@?[^\s@"]+)@.*:\s+version:? "?([^\s"]+)/gm,
  }),
  "bun.lock": {
    name: "Bun",
    command: "bun install --lockfile-only --ignore-scripts",
    // Each package is an array whose order matters.
    read: jsonReader((keys) => keys.length !== 2 || keys[0] !== "packages"),
    pins: /\["(@?[^"@]+)@([^"]+)"/g,
  },
  "uv.lock": { ...TOML_LOCK, name: "uv", command: "uv lock" },
  "poetry.lock": {
    ...TOML_LOCK,
    name: "Poetry",
    // Before version 2, it moves every pin unless it is told not to.
    command: "poetry lock --no-interaction $(poetry lock --help | grep -o -m 1 -e --no-update)",
    digest: /^content-hash = .*/m,
  },
  "Cargo.lock": {
    ...TOML_LOCK,
    name: "Cargo",
    command: "cargo update --workspace --offline || cargo update --workspace",
  },
  "go.sum": {
    name: "Go",
    command: "go mod download",
    read: lineReader(/^$/, (line) => line.split(" ", 2).join(" ")),
  },
  "Gemfile.lock": BUNDLER,
  "gems.locked": BUNDLER,
  "composer.lock": {
    ...JSON_LOCK,
    name: "Composer",
    command: "composer update --lock --no-install --no-scripts --no-plugins --no-audit --no-interaction",
    pins: /"name": "(.+)",\s+"version": "(.+)"/g,
    digest: /"content-hash": ".*"/,
  },
};

export function isLockFile(path: string): boolean {
  return Object.hasOwn(TOOLS, basename(path));
}

export function lockToolOf(path: string, lock: string, has: Has): LockTool {
  const tool = TOOLS[basename(path)];
  if (!tool) throw new Error(`${path} is no lock file.`);
  return typeof tool === "function" ? tool(lock, has) : tool;
}

/** What the tool starts from: both sides' entries if they can be merged, so that it need choose no version anew. */
export async function startingLock({ read, digest }: LockTool, files: Versions<Buffer>): Promise<Buffer> {
  const ours = digest?.exec(files.ours.toString())?.[0];
  const withOurDigest = (bytes: Buffer) =>
    digest && ours ? Buffer.from(`${bytes}`.replace(digest, () => ours)) : bytes;
  return (await mergeFile(read, mapVersions(files, withOurDigest))) ?? files.ours;
}

/** Whether each package that is locked has the versions that the two sides chose, and no other. */
export function keepsPins({ pins }: LockTool, lock: Buffer, files: Versions<Buffer>): boolean {
  if (!pins) return true;
  const pinsIn = (bytes: Buffer) =>
    new Set([...`${bytes}`.matchAll(pins)].map(([, name, version]) => `${name} ${version}`));
  const nameOf = (pin: string) => pin.split(" ")[0];
  const { base, ours, theirs } = mapVersions(files, pinsIn);
  const found = pinsIn(lock);
  const names = new Set([...found].map(nameOf));
  const chosen = [...ours, ...theirs].filter((pin) => !base?.has(pin) || (ours.has(pin) && theirs.has(pin)));
  return (
    lock.length > 0 &&
    [...found].every((pin) => ours.has(pin) || theirs.has(pin)) &&
    chosen.every((pin) => found.has(pin) || !names.has(nameOf(pin)))
  );
}

function yarnOf(lock: string, yarn: string): Pick<LockTool, "command" | "read"> {
  if (/^__metadata:/m.test(lock))
    return { command: `${yarn} install --mode=update-lockfile --no-immutable`, read: yamlReader(ALL_SETS) };
  // Yarn 1 cannot lock without installing, so it installs out of the way.
  const flags = "--ignore-scripts --prefer-offline --non-interactive --production=false";
  const command = `into=$(mktemp -d) && trap 'rm -rf "$into"' EXIT && ${yarn} install ${flags} --modules-folder "$into"`;
  return { command, read: readIndented };
}
