import { createInterface } from "node:readline";
import { type Call, type Reply, replyFor } from "../model/call.ts";
import { type ClientOptions, openClient } from "./client.ts";
import type { PipedCall, PipedReply } from "./pipe-client.ts";

/**
 * Answers calls on standard input, one JSON value a line, until that closes. It is for a host that cannot make them
 * in its own process: the OpenCode plugin, whose runtime has no SQLite, and the library when it may not wait.
 */
export async function servePipe(options: ClientOptions): Promise<void> {
  let warnings: string[] = [];
  const client = openClient({ ...options, onWarning: (message) => warnings.push(message) });
  const answer = async ({ operation: name, input }: Call): Promise<Reply> => {
    // The other end of a channel checks the call, and the table is slow to load.
    if (client.forward) return { value: await client.forward(name, input) };
    const [{ operationNamed }, { sentInput }] = await Promise.all([import("./answer.ts"), import("./input.ts")]);
    const operation = operationNamed(name);
    return { value: await client.call(operation, sentInput(operation, input)) };
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, ...call }: PipedCall = JSON.parse(line);
    void answer(call)
      .catch(replyFor)
      .then((reply) => {
        process.stdout.write(`${JSON.stringify({ ...reply, id, warnings } satisfies PipedReply)}\n`);
        warnings = [];
      });
  }
}
