import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import { findProgram } from "../process/installed.ts";
import type { Settings } from "../project/settings.ts";

const INSTALLERS = { "apt-get": "install", dnf: "install", pacman: "-S", zypper: "install", apk: "add" };
const APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/** Tries the sandbox, unless it is off. If it cannot work here, refuses with the cause and the remedy. */
export async function requireSandbox({ sandbox }: Pick<Settings, "sandbox">): Promise<void> {
  const problem =
    sandbox && (missingPrograms(sandbox.network !== undefined) ?? (await failureOfTrial(sandbox.network)));
  if (!problem) return;
  const without =
    'To do without it, give --no-sandbox to "run" or "worker", or set COPPICE_SANDBOX=off. Agents and their code can then do all that you can.';
  throw new CoppiceError(
    "unavailable",
    `Agents and checks run in a sandbox, and it cannot work here. ${problem}\n${without}`,
  );
}

function missingPrograms(limitsNetwork: boolean): string | undefined {
  if (process.platform === "darwin") return undefined;
  if (process.platform !== "linux") return "There is one only for Linux and macOS.";
  const needed = { bwrap: "bubblewrap", which: "which", ...(limitsNetwork && { socat: "socat" }) };
  const missing = Object.entries(needed).flatMap(([program, name]) => (findProgram(program) ? [] : name));
  const [installer, verb] = Object.entries(INSTALLERS).find(([name]) => findProgram(name)) ?? ["apt-get", "install"];
  return missing.length > 0
    ? `It needs ${missing.join(" and ")}: sudo ${installer} ${verb} ${missing.join(" ")}`
    : undefined;
}

async function failureOfTrial(hosts: string[] | undefined): Promise<string | undefined> {
  const { holdProxy, wrap } = await import("./runtime.ts");
  const release = holdProxy();
  try {
    const { script, close } = await wrap("true", { hidden: [], readable: [], writable: [], readOnly: [] }, hosts);
    await promisify(execFile)("/bin/sh", ["-c", script], { timeout: 60_000 }).finally(close);
    return undefined;
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    return `${oneLine(said).slice(0, 300)}\n${remedy()}`;
  } finally {
    await release();
  }
}

function remedy(): string {
  if (process.platform === "darwin")
    return "macOS allows no sandbox inside another, so start Coppice from an ordinary terminal.";
  if (existsSync(APPARMOR_SWITCH) && readFileSync(APPARMOR_SWITCH, "utf8").trim() === "1")
    return "AppArmor forbids the namespaces that it needs. Allow them with: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0";
  if (["/.dockerenv", "/run/.containerenv"].some(existsSync) || process.env.KUBERNETES_SERVICE_HOST)
    return "This container forbids the namespaces that it needs. Start it with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined";
  return "It needs user namespaces. Allow them with: sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1";
}
