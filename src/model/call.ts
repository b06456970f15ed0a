import type { Caller } from "./caller.ts";
import { CoppiceError, type ErrorCode, messageOf } from "./errors.ts";

/** An operation that is asked for from another process. It says nothing of who asks: the channel knows that. */
export interface Call {
  operation: string;
  input: unknown;
  /** Where the caller is, from the top of its working tree. */
  folder?: string;
}

export type Reply = { warnings?: string[]; events?: unknown[] } & (
  | { value?: unknown }
  | { error: { code: ErrorCode; message: string } }
);

/** Performs a call as this caller. A refusal is a reply too. */
export type Answer = (caller: Caller, call: Call) => Promise<Reply>;

export function replyFor(error: unknown): Reply {
  return { error: { code: error instanceof CoppiceError ? error.code : "unavailable", message: messageOf(error) } };
}

export function valueIn(reply: Reply): unknown {
  if ("error" in reply) throw new CoppiceError(reply.error.code, reply.error.message);
  return reply.value;
}
