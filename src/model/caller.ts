/** Who is calling a tool, and on what it is working. It is plain data, so that it can come from another machine. */
export interface Caller {
  /** Names the agent's conversation: an attempt, a session, or one that a person is having. */
  conversation: string;
  /** Absent for an agent that is free to choose its work. */
  role?: "work" | "review" | "plan";
  actor?: string;
  attempt?: string;
  /** The task that it was given. For a planner, the draft that it is filling. */
  task?: string;
  /** The agent's own id for the conversation, where the host that serves the call is that agent. */
  agentSession?: string;
  /** Its working tree on its own machine, against which its absolute paths are read. */
  checkout?: string;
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

const VARIABLES = {
  conversation: "COPPICE_CONVERSATION",
  role: "COPPICE_ROLE",
  actor: "COPPICE_ACTOR",
  attempt: "COPPICE_ATTEMPT_ID",
  task: "COPPICE_TASK_ID",
} as const;

/** How an agent that Coppice starts, and all that it starts in turn, comes to be known as this caller. */
export function callerVariables(caller: Caller): Record<string, string> {
  return Object.fromEntries(Object.entries(VARIABLES).map(([key, name]) => [name, caller[key as keyof Caller] ?? ""]));
}

/** `conversation` is absent unless Coppice started the agent. */
export function callerFromEnvironment(): Partial<Caller> {
  const given = Object.entries(VARIABLES).map(([key, name]) => [key, process.env[name]?.trim()]);
  return Object.fromEntries(given.filter(([, value]) => value));
}
