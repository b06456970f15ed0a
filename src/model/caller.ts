/**
 * `person` is whoever has the store: a person, a script, or an agent that a person started. The rest are agents that
 * Coppice started: a background `session` outside a run, and those that `work` on a task, `review` work or `plan`.
 */
export type Role = "person" | "session" | "work" | "review" | "plan";

/** Who is asking for an operation, and on what they are working. */
export interface Caller {
  role: Role;
  /** Names the conversation: an attempt, a session, or one that a person is having. */
  conversation: string;
  actor?: string;
  attempt?: string;
  /** The task that it was given. For a planner, the draft that it is filling. */
  task?: string;
  /** The agent's own id for the conversation, where the host that serves the call is that agent. */
  agentSession?: string;
  /** Its working tree on its own machine, against which its absolute paths are read. */
  checkout?: string;
  /** That machine is a fleet worker. */
  isRemote?: boolean;
  /** Coppice started it with the sandbox off, and so does the same for its sessions. */
  isUnconfined?: boolean;
}

/** What Coppice has noticed of a conversation, through hooks and tool calls. Losing it costs only defaults. */
export interface ConversationRecord {
  id: string;
  /** The agent program whose hooks reported it. */
  host?: string;
  /** That program's own transcript. */
  transcript?: string;
  /** The mark of that program's process. */
  process?: string;
  /** The last file that it touched, from the repository's root. */
  file?: string;
  /** The last block of tasks that it was shown. */
  shown?: string;
  /** The last task that it claimed. */
  task?: string;
  seenAt: number;
}

/** A path as the caller wrote it, in a form that means the same here. */
export function localPath({ checkout }: Pick<Caller, "checkout">, path: string): string {
  return checkout !== undefined && path.startsWith(`${checkout}/`) ? path.slice(checkout.length + 1) : path;
}
