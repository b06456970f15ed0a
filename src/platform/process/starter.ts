import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { shellWords } from "../../model/text.ts";
import { processTable } from "./process-table.ts";

export interface BriefRequest {
  command: string[];
  /** The whole environment, apart from `extraEnv`. Requests that have the same one share shells. */
  env: NodeJS.ProcessEnv;
  extraEnv?: Record<string, string> | undefined;
  input?: string | Uint8Array | undefined;
  timeoutMs: number;
  mostBytes: number;
}

export interface BriefResult {
  /** As a shell reports it. Null if it was stopped. */
  status: number | null;
  stdout: Buffer;
  stderr: Buffer;
}

const IDLE_MS = 1000;
const MOST_IDLE = 8;
const STATUS_DIGITS = 3;

const idle = new Set<Starter>();

/**
 * Runs a short program that leaves nothing running. To start one, Node copies this process's memory map and does nothing
 * else meanwhile, which in a run costs several times what a git command does. A waiting shell has almost none to copy.
 */
export async function runBriefly(request: BriefRequest): Promise<BriefResult> {
  const environment = JSON.stringify(request.env);
  const starter = [...idle].findLast((each) => each.environment === environment) ?? new Starter(request.env);
  idle.delete(starter);
  const result = await starter.run(request);
  starter.rest();
  return result;
}

/** A shell that runs one program at a time. It ends when its input does, and so with this process at the latest. */
class Starter {
  readonly environment: string;
  readonly #shell: ChildProcessWithoutNullStreams;
  /** Follows each program's output. */
  readonly #mark = randomUUID();
  #isOver = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(env: NodeJS.ProcessEnv) {
    this.environment = JSON.stringify(env);
    this.#shell = spawn("/bin/sh", [], { env, cwd: "/" });
    this.#shell.on("error", () => this.#end()).on("exit", () => this.#end());
    // Ctrl-C ends the program as usual. The shell stays, for whatever this process does to wind up.
    this.#shell.stdin.on("error", () => {}).write("trap : INT TERM HUP\n");
    for (const each of [this.#shell, ...this.#shell.stdio]) (each as Socket).unref();
  }

  async run({ command, extraEnv = {}, input = "", timeoutMs, mostBytes }: BriefRequest): Promise<BriefResult> {
    clearTimeout(this.#idleTimer);
    const source = input.length > 0 ? `printf '${escaped(input)}' |` : "</dev/null";
    const variables = Object.entries(extraEnv).map(([name, value]) => `${name}=${shellWords(value)}`);
    const closing = `printf '${this.#mark}%0${STATUS_DIGITS}d' $?; printf ${this.#mark} >&2`;
    const line = [source, ...variables, shellWords(...command)].join(" ");
    if (line.includes("\0")) throw new TypeError(`${command[0]} cannot be given an argument with a NUL in it.`);
    this.#shell.stdin.write(`${line}; ${closing}\n`);

    // This is also what keeps the process alive meanwhile.
    const timer = setTimeout(() => this.#stop(), timeoutMs);
    const [stdout, stderr] = await Promise.all([
      this.#read(this.#shell.stdout as Socket, STATUS_DIGITS, mostBytes),
      this.#read(this.#shell.stderr as Socket, 0, mostBytes),
    ]);
    clearTimeout(timer);
    return {
      status: stdout.after === undefined ? null : Number(stdout.after),
      stdout: stdout.bytes,
      stderr: stderr.bytes,
    };
  }

  rest(): void {
    if (this.#isOver || idle.size >= MOST_IDLE) this.#end();
    else {
      idle.add(this);
      this.#idleTimer = setTimeout(() => this.#end(), IDLE_MS).unref();
    }
  }

  /** What comes before the mark, and the `trailing` characters after it. Those are absent if the shell has gone. */
  #read(stream: Socket, trailing: number, mostBytes: number): Promise<{ bytes: Buffer; after?: string }> {
    const endLength = this.#mark.length + trailing;
    const chunks: Buffer[] = [];
    let [size, end] = [0, ""];
    return new Promise((resolve) => {
      const onClose = () => resolve({ bytes: Buffer.concat(chunks) });
      const onData = (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        end = (end + chunk.subarray(-endLength).toString("latin1")).slice(-endLength);
        if (size > mostBytes) this.#stop();
        if (end.length < endLength || !end.startsWith(this.#mark)) return;
        stream.off("data", onData).off("close", onClose);
        resolve({ bytes: Buffer.concat(chunks, size - endLength), after: end.slice(this.#mark.length) });
      };
      stream.on("data", onData).on("close", onClose);
    });
  }

  #stop(): void {
    const { pid, stdio } = this.#shell;
    const programs = processTable.all().filter(({ parent }) => parent === pid);
    this.#end();
    this.#shell.kill("SIGKILL");
    for (const stream of stdio) stream?.destroy();
    for (const program of programs) {
      try {
        process.kill(program.pid);
      } catch {
        // It has just ended by itself.
      }
    }
  }

  #end(): void {
    this.#isOver = true;
    idle.delete(this);
    this.#shell.stdin.end();
  }
}

/** Any bytes, as a format for `printf` between single quotes. */
function escaped(input: string | Uint8Array): string {
  return Buffer.from(input)
    .toString("latin1")
    .replace(/[^\w ./:]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
}
