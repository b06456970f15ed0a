import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { CoppiceError } from "../../model/errors.ts";

/** A first word that names the same program in any folder. */
const PROGRAM = /^\s*(\/[\w./+-]+|\w[\w.+-]*)(?=$|\s+[^\s(])/;

/** The program that a shell command begins with, where that is plain. */
export function programOf(command: string): string | undefined {
  return PROGRAM.exec(command)?.[1];
}

/** Asks the shell that will start the program whether it could. */
export function isInstalled(program: string, env: Record<string, string> = {}): boolean {
  const script = 'case $1 in */*) test -f "$1" -a -x "$1";; *) command -v -- "$1";; esac';
  return spawnSync("/bin/sh", ["-c", script, "sh", program], { env: { ...process.env, ...env } }).status === 0;
}

/** The full path of a program on this process's `PATH`. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export function requireProgram(program: string, advice: string, env: Record<string, string> = {}): void {
  if (isInstalled(program, env)) return;
  const problem = program.includes("/") ? "is not an executable file" : "is not on PATH";
  throw new CoppiceError("agent_missing", `The agent's program, ${program}, ${problem}. ${advice}`);
}
