import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import type { ProcessIdentity } from "../../model/process.ts";
import type { Enclose } from "./enclosure.ts";
import { endAgent, endGroup, endStrays, GROUP_VARIABLE, identify, markOf } from "./processes.ts";

export interface GroupOptions {
  cwd: string;
  /** The whole environment: nothing else is inherited. */
  env: Record<string, string>;
  /** What it starts in other groups is ended too. A check's build daemon, by contrast, is meant to stay. */
  isAgent?: boolean;
  /** Puts the program in a sandbox, which nothing that it starts outlives. */
  enclose?: Enclose | undefined;
  /** Told the group's leader. The program begins only once this has returned. */
  onStart?(leader: ProcessIdentity): void;
}

export interface Exit {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  status: number;
  /** Completes "The command …". */
  reason: string;
}

export interface Group {
  child: ChildProcess;
  exited: Promise<Exit>;
  /** Ends every member, then lets these streams deliver what was already written to them. */
  end(...outputs: Readable[]): Promise<void>;
  /** What the sandbox has to do with these errors of the program's. */
  explain(output: string): string[];
}

type Stdio = "pipe" | "ignore" | number;

/** Becomes the program on receiving its mark from Coppice. If Coppice dies first, the read fails and nothing runs. */
const GATE = `read -r ${GROUP_VARIABLE} <&3 && export ${GROUP_VARIABLE} && exec "$@" 3<&-`;

/** A process that left the group may hold a stream open for ever. */
const DRAIN_MS = 250;

/** Starts a program as the leader of a new process group. */
export async function startGroup(
  command: string[],
  stdio: [Stdio, Stdio, Stdio],
  options: GroupOptions,
): Promise<Group> {
  const enclosure = await options.enclose?.({ command, env: options.env });
  if (!enclosure) return spawnGroup(command, stdio, options);
  try {
    const group = await spawnGroup(enclosure.command, stdio, { ...options, env: enclosure.env });
    return {
      ...group,
      explain: enclosure.explain,
      end: (...outputs) => group.end(...outputs).finally(enclosure.close),
    };
  } catch (error) {
    enclosure.close();
    throw error;
  }
}

async function spawnGroup(
  command: string[],
  stdio: [Stdio, Stdio, Stdio],
  { cwd, env, isAgent, enclose, onStart }: GroupOptions,
): Promise<Group> {
  const child = spawn("/bin/sh", ["-c", GATE, "sh", ...command], {
    cwd,
    env,
    detached: true,
    stdio: [...stdio, "pipe"],
  });
  if (child.pid === undefined) {
    const [cause] = await once(child, "error");
    throw new CoppiceError("unavailable", `Could not start a process in ${cwd}: ${messageOf(cause)}`, { cause });
  }
  const exited = new Promise<Exit>((resolve) => child.on("exit", (code, signal) => resolve(toExit(code, signal))));
  // A program may exit without reading its input; its exit status tells the story.
  for (const stream of child.stdio) stream?.on("error", () => {});
  const release = (): void => {
    for (const stream of child.stdio) stream?.destroy();
  };
  try {
    const leader = identify(child.pid);
    onStart?.(leader);
    (child.stdio[3] as Writable).end(`${markOf(leader)}\n`);
    const end = async (...outputs: Readable[]): Promise<void> => {
      // Ending the sandbox first would kill what is in it, with no time to save anything.
      if (enclose) await endStrays(leader);
      await (isAgent ? endAgent(leader) : endGroup(leader));
      await Promise.all(outputs.map(drain));
      release();
    };
    return { child, exited, end, explain: () => [] };
  } catch (error) {
    release();
    await exited;
    throw error;
  }
}

async function drain(output: Readable): Promise<void> {
  // The extra turn of the event loop reads what arrived while it was too busy to look.
  const timer = setTimeout(() => setImmediate(() => output.destroy()), DRAIN_MS);
  await finished(output, { writable: false }).catch(() => {});
  clearTimeout(timer);
}

function toExit(code: number | null, signal: NodeJS.Signals | null): Exit {
  if (signal) return { status: 128 + constants.signals[signal], reason: `was killed by ${signal}` };
  return { status: code ?? 1, reason: `exited with status ${code}` };
}
