import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Readable } from "node:stream";
import { type AnyMessage, ndJsonStream, type SessionUpdate, type Stream } from "@agentclientprotocol/sdk";
import { dig } from "./calls.ts";

const UPDATES: SessionUpdate["sessionUpdate"][] = [
  "agent_message_chunk",
  "agent_thought_chunk",
  "tool_call",
  "tool_call_update",
  "usage_update",
  "session_info_update",
];

/** The protocol's messages on a program's standard streams. */
export function messagesOf({ stdin, stdout }: ChildProcessWithoutNullStreams): Stream {
  // A write to an agent that has gone is dropped, so that what it said before going is still read.
  const input = new WritableStream<Uint8Array>({
    write: (bytes) => new Promise((done) => stdin.write(bytes, () => done())),
  });
  const { readable, writable } = ndJsonStream(input, Readable.toWeb(stdout) as ReadableStream<Uint8Array>);
  const wanted = new TransformStream<AnyMessage, AnyMessage>({
    transform: (message, output) => (isWanted(message) ? output.enqueue(message) : undefined),
  });
  return { readable: readable.pipeThrough(wanted), writable };
}

/** The SDK complains on the console of a JSON log line, and of any kind of update that is newer than itself. */
function isWanted(message: AnyMessage): boolean {
  if (dig(message, "method") !== "session/update") return "jsonrpc" in message;
  return UPDATES.some((kind) => kind === dig(message, "params", "update", "sessionUpdate"));
}
