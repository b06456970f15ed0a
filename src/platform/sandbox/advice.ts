import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { SANDBOX_ADVICE } from "../../model/key-lines.ts";
import { isWithin } from "../../model/text.ts";
import { SETTINGS_FILE } from "../project/paths.ts";
import type { Settings } from "../project/settings.ts";
import { canRead, canWrite, type FileAccess, realPathOf } from "./access.ts";
import { openPorts } from "./loopback.ts";
import { abbreviated } from "./user-home.ts";

/** What one program was kept from. */
export interface Restrictions {
  settings: Pick<Settings, "passEnv"> & { sandbox: NonNullable<Settings["sandbox"]> };
  access: FileAccess;
  folder: string;
  /** The folder that stood for the user's home. */
  home: string;
  withheld: string[];
  /** The user's settings files whose logins it did not get. */
  withLogins: string[];
  refusedHosts: string[];
}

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
  const { settings, withheld, withLogins } = restrictions;
  const lines = output.split("\n").filter((line) => CANNOT_WRITE.test(line) || CANNOT_FIND.test(line));
  const allowing = (kind: "read" | "write" | "network", entry: string) => {
    const allowed = { ...settings.sandbox, [kind]: [...(settings.sandbox[kind] ?? []), entry] };
    const lists = Object.entries(allowed).filter(([name, list]) => list?.length || (list && name === "network"));
    return `sandbox: { ${lists.map(([name, list = []]) => `${name}: ${listOf(list)}`).join(", ")} }`;
  };
  const causes = [
    ...lines
      .slice(-MOST_LINES)
      .flatMap((line) => pathsIn(line, restrictions))
      .map(({ kind, path }) => {
        const name = abbreviated(path);
        return [kind === "read" ? `hides ${name}` : `does not let ${name} be written`, allowing(kind, name)];
      }),
    ...hostsIn(output, restrictions).map((host) => [`does not let ${host} be reached`, allowing("network", host)]),
    ...withheld
      .filter((name) => new RegExp(`\\b${name.replace(/\W/g, "\\$&")}\\b`).test(output))
      .map((name) => [`withholds the variable ${name}`, `passEnv: ${listOf([...settings.passEnv, name])}`]),
    ...(NO_LOGIN.test(output) && restrictions.refusedHosts.length === 0 ? withLogins : [])
      .map(abbreviated)
      .map((name) => [`withholds the login in ${name}`, allowing("read", name)]),
  ];
  const sentences = causes.map(
    ([cause, line]) => `${SANDBOX_ADVICE} ${cause}. To allow it, put this in ${SETTINGS_FILE}: ${line}`,
  );
  return [...new Set(sentences)].slice(0, MOST_CAUSES);
}

/** Those that the user could have used, and the program could not. */
function pathsIn(line: string, { access, folder, home }: Restrictions): { kind: "read" | "write"; path: string }[] {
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
  return hosts.filter((host) => !network.includes(host));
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
