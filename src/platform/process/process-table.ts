import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { hasCode } from "../../model/errors.ts";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** It has exited, and keeps its id only until its parent asks how. */
  zombie: boolean;
  started: string;
}

export interface ProcessTable {
  /** Differs after each restart of the machine, when ids begin again. */
  boot(): string;
  /** Differs between containers, each of which has ids of its own. */
  namespace(): string | undefined;
  find(pid: number): ProcessEntry | undefined;
  all(): ProcessEntry[];
  /** The processes, started no earlier than this, whose environment holds `NAME=value`. */
  marked(variable: string, since: string): ProcessEntry[];
}

const procTable: ProcessTable = {
  boot: () => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(),
  namespace: () => readlinkSync("/proc/self/ns/pid"),
  find: readStat,
  all: () => readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && readStat(Number(name))) || []),
  marked: (variable, since) =>
    procTable
      .all()
      .filter(
        ({ pid, started }) => Number(started) >= Number(since) && readProc(pid, "environ")?.includes(`${variable}\0`),
      ),
};

export const psTable: ProcessTable = {
  boot: () => outputOf("/usr/sbin/sysctl", "-n", "kern.bootsessionuuid").trim(),
  namespace: () => undefined,
  find: (pid) => ps("-p", `${pid}`)[0],
  all: () => ps("-A"),
  // `ps` cannot tell a process's variables from its arguments.
  marked: () => [],
};

export const processTable = process.platform === "linux" ? procTable : psTable;

function readStat(pid: number): ProcessEntry | undefined {
  const stat = readProc(pid, "stat");
  if (!stat) return undefined;
  // The program's name comes first, and may itself hold spaces and brackets.
  const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const zombie = state === "Z" || state === "X";
  return { pid, parent: Number(parent), group: Number(group), zombie, started: rest[16] ?? "" };
}

function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return undefined;
    throw error;
  }
}

function ps(...selection: string[]): ProcessEntry[] {
  const rows = outputOf("/bin/ps", ...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart=");
  return [...rows.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S)\S* +(.*\S)/gm)].map(
    ([, pid, parent, group, state, started]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      zombie: state === "Z",
      started: started ?? "",
    }),
  );
}

function outputOf(program: string, ...args: string[]): string {
  // A start time must read the same to every process that compares it, whatever its locale and time zone.
  const { error, stdout } = spawnSync(program, args, { env: { LC_ALL: "C", TZ: "UTC" }, encoding: "utf8" });
  if (error) throw error;
  return stdout;
}
