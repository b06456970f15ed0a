import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { SANDBOX_ADVICE } from "../../model/key-lines.ts";
import { isWithin } from "../../model/text.ts";
import type { Settings } from "../project/settings.ts";
import { canRead, canWrite, type FileAccess, realPathOf } from "./access.ts";
import { openPorts } from "./loopback.ts";
import type { Surroundings } from "./surroundings.ts";
import { abbreviated } from "./user-home.ts";

/** What one program was kept from. */
export interface Restrictions {
  settings: Pick<Settings, "passEnv"> & { sandbox: NonNullable<Settings["sandbox"]> };
  settingsFile: string;
  surroundings: Pick<Surroundings, "secrets" | "checkouts">;
  access: FileAccess;
  folder: string;
  /** The folder that stood for the user's home. */
  home: string;
  withheld: string[];
  /** The user's settings files whose logins it did not get. */
  withLogins: string[];
  refusedHosts: string[];
}

interface Denied {
  kind: "read" | "write";
  path: string;
}

interface Cause {
  /** Completes "The sandbox …". */
  what: string;
  /** Of settings. */
  line?: string;
}

const HARMLESS = /\bskip(ping|ped)\b|\bwarn(ing)?\b/i;
const NOT_SET =
  /not (set|defined|found|provided)|unset|unbound|missing|required|must be|is (empty|undefined)|KeyError|(please|to) set|env in config/i;
const CANNOT_WRITE =
  /read-only file system|EROFS|not permitted|EPERM|EACCES|permission denied|cannot (create|touch)|nonexistent/i;
const CANNOT_FIND =
  /no such file|ENOENT|not found|does not exist|(cannot|can't|could not|unable to|failed to) (find|open|read|access|connect|stat)/i;
const PATH = /(?<=['"‘`])(?:\.\.)?\/[^'"’`\n]+(?=['"’`])|(?<=^|[\s(=]|(?:unix|file):\/\/)(?:\.\.)?\/[^\s'"’`:,;)]+/g;
const UNKNOWN_HOST = /(?:EAI_AGAIN|ENOTFOUND|resolve host:?|translate host name) "?([\w-]+(?:\.[\w-]+)+)/g;
const CLOSED_PORT = /(?:127\.0\.0\.1|localhost|::1)\W{1,4}(?:port )?(\d{2,5})\b/g;
const NO_LOGIN = /\b(E401|E403|ERR_PNPM_FETCH_40[13]|40[13] (Unauthorized|Forbidden))\b/;
const MOST_LINES = 200;
const MOST_CAUSES = 3;

/** A sentence for each thing in a program's errors that the sandbox accounts for. */
export function explain(output: string, restrictions: Restrictions): string[] {
  const { settings, settingsFile, withheld, withLogins, refusedHosts } = restrictions;
  const lines = output.split("\n").filter((line) => !HARMLESS.test(line));
  const denials = lines.filter((line) => CANNOT_WRITE.test(line) || CANNOT_FIND.test(line)).slice(-MOST_LINES);
  const isMissed = (name: string) =>
    lines.some((line) => line.includes(name) && line.split(/\W+/).includes(name) && NOT_SET.test(line));
  const causes: Cause[] = [
    ...denials.flatMap((line) => pathsIn(line, restrictions)).map((found) => causeOf(found, restrictions)),
    ...hostsIn(output, restrictions).map((host) =>
      settings.sandbox.network?.includes(host)
        ? { what: `lets ${host} be reached only through the proxy in HTTPS_PROXY, which this program does not use` }
        : { what: `does not let ${host} be reached`, line: allowing(settings, "network", host) },
    ),
    ...withheld.filter(isMissed).map((name) => ({
      what: `withholds the variable ${name}`,
      line: `passEnv: ${listOf([...settings.passEnv, name])}`,
    })),
    ...(NO_LOGIN.test(output) && refusedHosts.length === 0 ? withLogins : []).map((path) => ({
      what: `withholds the login in ${abbreviated(path)}`,
      line: allowing(settings, "read", abbreviated(path)),
    })),
  ];
  const sentences = causes.map(
    ({ what, line }) => `${SANDBOX_ADVICE} ${what}.${line ? ` To allow it, set this in ${settingsFile}: ${line}` : ""}`,
  );
  return [...new Set(sentences)].slice(0, MOST_CAUSES);
}

/** Some things are never to be allowed, and others not lightly. */
function causeOf({ kind, path }: Denied, { settings, surroundings, access }: Restrictions): Cause {
  const [name, real] = [abbreviated(path), realPathOf(path)];
  const what = kind === "read" ? `hides ${name}` : `does not let ${name} be written`;
  const isOurs = surroundings.checkouts.some(
    (checkout) => real === checkout || isWithin(real, [join(checkout, ".git")]),
  );
  if (isOurs || isWithin(real, access.readOnly)) return { what: `${what}, and no agent is meant to ${kind} that` };
  const isSecret = isWithin(real, surroundings.secrets) || /\/\.env[^/]*$/.test(real);
  return {
    what: isSecret ? `${what}, which may hold secrets that every agent would then have` : what,
    line: allowing(settings, kind, name),
  };
}

/** The whole `sandbox` setting, with this added. */
function allowing({ sandbox }: Restrictions["settings"], kind: "read" | "write" | "network", entry: string): string {
  const allowed = { ...sandbox, [kind]: [...(sandbox[kind] ?? []), entry] };
  const lists = Object.entries(allowed).filter(([name, list]) => list?.length || (list && name === "network"));
  return `sandbox: { ${lists.map(([name, list = []]) => `${name}: ${listOf(list)}`).join(", ")} }`;
}

/** Those that the user could have used, and the program could not. */
function pathsIn(line: string, { access, folder, home }: Restrictions): Denied[] {
  // A shell begins its errors with its own path.
  const written = line.replace(/^\/\S+: (?:line )?\d+: /, "").match(PATH) ?? [];
  return written.flatMap((text) => {
    const inner = resolve(folder, text.replace(/\.$/, ""));
    const path = isWithin(inner, [home]) ? homedir() + inner.slice(home.length) : inner;
    const [real, place] = [realPathOf(path), nearestExisting(path)];
    if (canWrite(access, real)) return [];
    const isHidden = !canRead(access, real);
    if (isHidden && place === path && !CANNOT_WRITE.test(line)) return { kind: "read" as const, path };
    // A new file in a hidden folder fails as if that folder were missing.
    const isNew = isHidden && place === dirname(path) && !access.hidden.includes(realPathOf(place));
    const isWriting =
      CANNOT_WRITE.test(line) && !(isHidden && statSync(place).isFile() && !/creat|touch|writ/i.test(line));
    if (isWriting || isNew) return isWritable(place) && place !== "/" ? { kind: "write" as const, path: place } : [];
    return isHidden && place === path ? { kind: "read" as const, path } : [];
  });
}

function hostsIn(output: string, { settings, refusedHosts }: Restrictions): string[] {
  const { network } = settings.sandbox;
  if (!network) return [];
  const refusals = output.split("\n").filter((line) => /refused|couldn't connect|failed to connect/i.test(line));
  const ports = [...refusals.join("\n").matchAll(CLOSED_PORT)].map(([, port]) => Number(port));
  const hosts = [
    ...refusedHosts.map((host) => host.replace(/:(80|443)$/, "")),
    ...[...output.matchAll(UNKNOWN_HOST)].map(([, host = ""]) => host),
    ...ports.filter((port) => openPorts().includes(port)).map((port) => `localhost:${port}`),
  ];
  return hosts;
}

function listOf(entries: string[]): string {
  return `[${entries.map((entry) => (/^[\w~/][\w./-]*$/.test(entry) && entry !== "~" ? entry : JSON.stringify(entry))).join(", ")}]`;
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
