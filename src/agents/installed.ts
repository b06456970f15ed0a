import { spawnSync } from "node:child_process";
import { CoppiceError } from "../model/errors.ts";

/** Asks the shell that will start the program whether it could. */
export function requireProgram(program: string, advice: string, env: Record<string, string> = {}): void {
  const script = 'case $1 in */*) test -f "$1" -a -x "$1";; *) command -v -- "$1";; esac';
  const { status } = spawnSync("/bin/sh", ["-c", script, "sh", program], { env: { ...process.env, ...env } });
  if (status === 0) return;
  const problem = program.includes("/") ? "is not an executable file" : "is not on PATH";
  throw new CoppiceError("agent_missing", `The agent's program, ${program}, ${problem}. ${advice}`);
}
