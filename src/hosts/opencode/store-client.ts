import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { CoppiceError } from "../../model/errors.ts";
import { COPPICE_COMMAND } from "../../platform/agents/tool-server.ts";
import type { Store, StoreReply, StoreRequest } from "./store-server.ts";

/** The store, through a Coppice process that is started at the first call, and again if it has ended. */
export function connectStore(cwd: string): { store: Store; close(): void } {
  const waiting = new Map<number, (reply: Omit<StoreReply, "id">) => void>();
  let server: ChildProcessWithoutNullStreams | undefined;
  let lastId = 0;

  function start(): ChildProcessWithoutNullStreams {
    // Here `process.execPath` is OpenCode.
    const child = spawn("node", [COPPICE_COMMAND[1], "opencode", "serve"], { cwd });
    let complaint = "";
    const lost = (cause: string) => {
      if (server !== child) return;
      server = undefined;
      const message = `Coppice's process ended, so this may not have been done. Look, then try again. ${cause}`;
      for (const settle of waiting.values()) settle({ error: { code: "unavailable", message } });
    };
    child.on("error", ({ message }) => lost(message)).on("close", () => lost(complaint));
    child.stdin.on("error", ({ message }) => lost(message));
    child.stderr.on("data", (text) => {
      complaint = `${complaint}${text}`.slice(-1000);
    });
    createInterface({ input: child.stdout }).on("line", (line) => {
      const reply: StoreReply = JSON.parse(line);
      waiting.get(reply.id)?.(reply);
    });
    return child;
  }

  async function ask(method: keyof Store, args: unknown[]): Promise<unknown> {
    const id = ++lastId;
    const { value, error } = await new Promise<Omit<StoreReply, "id">>((settle) => {
      waiting.set(id, settle);
      server ??= start();
      server.stdin.write(`${JSON.stringify({ id, method, args } satisfies StoreRequest)}\n`);
    });
    waiting.delete(id);
    if (error) throw new CoppiceError(error.code, error.message);
    return value;
  }

  const forward =
    (_: object, method: keyof Store) =>
    (...args: unknown[]) =>
      ask(method, args);
  return { store: new Proxy({}, { get: forward }) as Store, close: () => server?.stdin.end() };
}
