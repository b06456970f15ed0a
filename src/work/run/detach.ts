import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { type Reply, valueIn } from "../../model/call.ts";
import { CoppiceError } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import { COPPICE_COMMAND } from "../../platform/agents/tool-server.ts";
import type { Workspace } from "../../platform/project/workspace.ts";

export interface DetachedRun {
  run: string;
  /** Has what the run would have printed. */
  log: string;
}

/**
 * Starts a run in a process of its own, and returns once it is under way. That process reads its input, and answers on
 * descriptor 3 with the run's id or with why there is none.
 */
export async function detachRun({ cwd, stateDir, actor }: Workspace, input: object): Promise<DetachedRun> {
  const folder = join(stateDir, "runs");
  mkdirSync(folder, { recursive: true });
  const draft = join(folder, `${randomId("starting")}.log`);
  const output = openSync(draft, "a", 0o600);
  const [node, script] = COPPICE_COMMAND;
  const child = spawn(node, [script, "detached-run", "--as", actor()], {
    cwd,
    detached: true,
    stdio: ["pipe", output, output, "pipe"],
  });
  closeSync(output);
  child.on("error", () => {}).unref();
  child.stdin?.on("error", () => {}).end(JSON.stringify(input));
  const answer = await text(child.stdio[3] as Readable);
  if (answer === "") throw new CoppiceError("unavailable", `The run ended before it began. See ${draft}.`);
  const run = valueIn(JSON.parse(answer) as Reply) as string;
  const log = join(folder, `${run}.log`);
  renameSync(draft, log);
  return { run, log };
}
