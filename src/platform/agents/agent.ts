import { messageOf } from "../../model/errors.ts";
import type { ProcessIdentity } from "../../model/process.ts";
import type { Question } from "../../model/question.ts";
import type { Usage } from "../../model/usage.ts";

import type { Enclose } from "../process/enclosure.ts";
import type { Failure } from "./outage.ts";

/** One line of a transcript. */
export type AgentEvent =
  | { type: "prompt"; text: string }
  | { type: "message"; text: string }
  | { type: "thought"; text: string }
  /** What a shell command printed, or an agent program's standard error. */
  | { type: "output"; text: string }
  /** Later events with the same `id` update the call. */
  | {
      type: "tool";
      id: string;
      kind?: string;
      title?: string;
      status?: string;
      input?: unknown;
      output?: string;
      paths?: string[];
    }
  | { type: "permission"; title: string; allowed: boolean; reason: string }
  /** Totals for the turn so far. */
  | { type: "usage"; usage: Usage };

export type { Usage };

/** How requests for permission are answered. `worktree` refuses edits outside the agent's folder. */
export type PermissionPolicy = "worktree" | "all" | "read-only";

export interface McpServer {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface AgentRequest {
  cwd: string;
  /** The user's checkout, if `cwd` is a worktree of it. */
  checkout?: string | undefined;
  prompt: string;
  /** The whole environment: nothing else is inherited. */
  env: Record<string, string>;
  /** Absent when there is no sandbox. */
  enclose?: Enclose | undefined;
  mcpServers?: McpServer[];
  model?: string;
  /** The `sessionId` of an earlier result, to continue that conversation. Give the same `cwd`. */
  resume?: string;
  /** What that conversation's earlier turns cost. Agents report a running total, and this is taken off it. */
  priorCostUsd?: number;
  /** Longest silence, and longest turn. */
  idleMs: number;
  totalMs: number;
  signal: AbortSignal;
  /** Told the leader of the agent's process group before it gets its prompt, so that a later run can end it. */
  onStart?(leader: ProcessIdentity): void;
  /** Told the `sessionId` as soon as there is one, so that a turn which is cut short can still be resumed. */
  onOpen?(sessionId: string): void;
  onEvent?(event: AgentEvent): void;
  /** Asked when the agent would end its turn. If there is a message, the conversation goes on with it. */
  nextMessage?(): Promise<string | undefined>;
  /** Given the way to reach the agent while it works, which says whether a message got through. */
  onSteerable?(steer: (message: string) => Promise<boolean>): void;
  /** Told a question that the agent would put to a person in a form of its own. Its turn then ends. Absent where it may not ask. */
  onQuestion?(question: Question): Promise<void>;
}

export interface AgentResult extends Omit<Failure, "outcome"> {
  /** `failed` and `timed_out` count against the task. `rate_limited` and `unavailable` come with an `outage`, and do not. */
  outcome: "finished" | "failed" | "timed_out" | "cancelled" | "rate_limited" | "unavailable";
  /** When finished, the agent's last words; otherwise the cause, with exit status and error output. Bounded. */
  detail: string;
  usage: Usage;
  /** Names the conversation, once the agent has opened one. A shell command has none. */
  sessionId?: string;
}

export interface Agent {
  readonly name: string;
  /** It is a shell command, which holds no conversation. */
  readonly isCommand?: boolean;
  /** Outside our sandbox it uses its own, from which `coppice` cannot reach the process that started it. */
  readonly hasOwnSandbox?: boolean;
  /** Throws `agent_missing`, with the install command, unless the program can be started. */
  checkInstalled(): void;
  /** Takes one turn. It never rejects, and no process of its group outlives it. */
  run(request: AgentRequest): Promise<AgentResult>;
}

/** For an error around the agent, such as its sandbox failing to start. */
export function resultOfError(error: unknown): AgentResult {
  return { outcome: "failed", detail: messageOf(error), unexplained: messageOf(error), usage: {} };
}
