import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { type Call, type Reply, replyFor, valueIn } from "../model/call.ts";
import { CoppiceError } from "../model/errors.ts";
import { COPPICE_COMMAND } from "../platform/agents/tool-server.ts";
import type { Client, ClientOptions } from "./client.ts";
import { type Operation, perform } from "./operations/operation.ts";

export type PipedCall = Call & { id: number };
export type PipedReply = Reply & { id: number };

/** Makes calls through a Coppice process that is started at the first, and again if it has ended. */
export function openCallPipe(cwd: string): {
  call(operation: string, input: unknown): Promise<unknown>;
  close(): void;
} {
  const waiting = new Map<number, (reply: Reply) => void>();
  let server: ChildProcessWithoutNullStreams | undefined;
  let lastId = 0;

  function start(): ChildProcessWithoutNullStreams {
    // In OpenCode, `process.execPath` is OpenCode.
    const child = spawn("node", [COPPICE_COMMAND[1], "operations"], { cwd });
    let complaint = "";
    const lost = (cause: string) => {
      if (server !== child) return;
      server = undefined;
      for (const settle of waiting.values()) settle(replyFor(endedError(cause)));
    };
    child.on("error", ({ message }) => lost(message)).on("close", () => lost(complaint));
    child.stdin.on("error", ({ message }) => lost(message));
    child.stderr.on("data", (text) => {
      complaint = `${complaint}${text}`.slice(-1000);
    });
    createInterface({ input: child.stdout }).on("line", (line) => {
      const reply: PipedReply = JSON.parse(line);
      waiting.get(reply.id)?.(reply);
    });
    return child;
  }

  async function call(operation: string, input: unknown): Promise<unknown> {
    const id = ++lastId;
    const reply = await new Promise<Reply>((settle) => {
      waiting.set(id, settle);
      server ??= start();
      server.stdin.write(`${JSON.stringify({ id, operation, input } satisfies PipedCall)}\n`);
    });
    waiting.delete(id);
    return valueIn(reply);
  }

  return { call, close: () => server?.stdin.end() };
}

/** Makes one call without returning to the event loop. If it must wait, on a check or a channel, another process does. */
export function callNow<Input, Output>(
  { context }: Client,
  options: ClientOptions,
  operation: Operation<Input, Output, never>,
  input: NoInfer<Input>,
): Awaited<Output> {
  if (context && !operation.waits?.(context, input)) return perform(context, operation, input) as Awaited<Output>;
  const [node, script] = COPPICE_COMMAND;
  const actor = options.actor === undefined ? [] : ["--as", options.actor];
  const { stdout, stderr } = spawnSync(node, [script, "operations", ...actor], {
    cwd: options.cwd,
    input: `${JSON.stringify({ id: 1, operation: operation.name, input } satisfies PipedCall)}\n`,
    encoding: "utf8",
    maxBuffer: 1024 ** 3,
  });
  if (!stdout) throw endedError(stderr);
  const reply: PipedReply = JSON.parse(stdout);
  for (const warning of reply.warnings ?? []) options.onWarning?.(warning);
  return valueIn(reply) as Awaited<Output>;
}

function endedError(cause: string): CoppiceError {
  return new CoppiceError(
    "unavailable",
    `Coppice's process ended, so this may not have been done. Look, then try again. ${cause}`,
  );
}
