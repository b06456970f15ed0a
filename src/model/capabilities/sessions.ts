import type { Caller } from "../caller.ts";
import { CoppiceError } from "../errors.ts";
import type { Session } from "../session.ts";
import { Registry } from "./registry.ts";

/** A turn for an agent in the background. */
export interface Delegation {
  caller: Caller;
  prompt: string;
  /** The default is the start of the prompt. */
  description?: string;
  agent?: string;
  model?: string;
  /** The session to continue, in place of a new one. */
  resume?: string;
  /** The new session starts from the caller's conversation. */
  fork?: boolean;
  /** Another conversation to be the fork's parent. The caller is still the one who is told of its end. */
  forkOf?: string;
}

export interface SessionOutput {
  session: Session;
  /** Its result, or while it runs what it has said and done so far. */
  text: string;
}

interface SessionCapabilities {
  /** Both resolve once the turn has begun. */
  "session.spawn"(request: Delegation): Promise<Session>;
  "session.resume"(request: Delegation & { resume: string }): Promise<Session>;
  /** Waits up to `waitMs` for the turn to end. A caller that sees the end here is not told of it again. */
  "session.output"(caller: Caller, id: string, waitMs: number): Promise<SessionOutput>;
  "session.list"(): Promise<Session[]>;
  "session.cancel"(caller: Caller, id: string): Promise<Session>;
  /** The caller's sessions that have ended since it last asked. Each end is given once. */
  "session.news"(caller: Caller): Promise<Session[]>;
}

/** Each request is followed by one of the others. `session` is absent when none could be started. */
export type DelegationEvent =
  | { type: "delegation.requested"; request: Delegation }
  | { type: "delegation.finished"; request: Delegation; session: Session }
  | { type: "delegation.failed"; request: Delegation; session?: Session; reason: string };

export class Capabilities extends Registry<SessionCapabilities, DelegationEvent> {}

export async function delegate(capabilities: Capabilities, request: Delegation): Promise<Session> {
  const { resume, fork } = request;
  if (resume === undefined) return capabilities.require("session.spawn")(request);
  if (fork) {
    throw new CoppiceError(
      "usage",
      "Give fork or resume, not both. fork starts a new session from a copy of your conversation; resume continues an earlier session's own.",
    );
  }
  return capabilities.require("session.resume")({ ...request, resume });
}
