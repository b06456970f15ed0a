import type { AgentRequest, PermissionPolicy, Usage } from "../agent.ts";
import type { ToolCall } from "./calls.ts";
import type { Permission } from "./permissions.ts";

/** What one turn of a particular program needs, beyond the protocol. */
export interface Arrangement {
  /** Added to its command, and to its environment. */
  args?: string[];
  env?: Record<string, string>;
  /** Called before it starts. What this returns is called once it has ended. */
  prepare?: (() => () => void) | undefined;
  /** Called once its conversation is open, and before its prompt. */
  watch?(sessionId: string, watcher: Watcher): Promise<Watch>;
  /** For a second try, if with this one the program does not get as far as its prompt. */
  otherwise?: Arrangement;
}

export type Arrange = (request: AgentRequest, policy: PermissionPolicy) => Promise<Arrangement>;

/** Is told what a program keeps out of the protocol. */
export interface Watcher {
  onActivity(): void;
  onPermission(call: ToolCall): Permission;
  /** Totals for the turn so far, which take the place of those that the protocol gives. */
  onUsage(usage: Usage): void;
  /** The provider has failed it, and it means to ask again at this time. */
  onRetry(words: string, at: number): void;
}

export interface Watch {
  /** Resolves once the watcher has heard all of a prompt that has been answered. */
  caughtUp(): Promise<void>;
  close(): void;
}
