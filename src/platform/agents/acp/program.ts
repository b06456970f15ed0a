import type { PermissionPolicy } from "../agent.ts";
import type { Arrange } from "./arrangement.ts";

/** How to start a program that speaks the Agent Client Protocol, and what is peculiar to it. */
export interface AcpProgram {
  command: string[];
  /** Added to the request's environment. */
  env?: Record<string, string>;
  /** For each policy, the mode in which the program asks before doing what that policy may refuse. */
  asking?: Partial<Record<PermissionPolicy, { mode: string }>>;
  /** Its mode in the sandbox, whatever the policy, where its own sandbox would only be in the way. */
  confinedMode?: string;
  /** Sent as `_meta` when a conversation is opened. */
  sessionMeta?: Record<string, unknown>;
  arrange?: Arrange;
  /** It has no way to be steered, but takes a second prompt mid-turn. One that `replaces` the first may wipe that from its memory. */
  secondPrompt?: "joins" | "replaces";
  /** It takes `@path` in a prompt as an order to attach that file. */
  expandsMentions?: boolean;
}
