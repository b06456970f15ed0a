import type { ProcessIdentity } from "./process.ts";
import { oneLine, plural } from "./text.ts";
import type { Usage } from "./usage.ts";

/** `died` is a session whose process went away in the middle of a turn. */
export type SessionStatus = "running" | "finished" | "failed" | "cancelled" | "died";

/** What a fork was given of its parent's conversation. */
export interface Inheritance {
  messages: number;
  tokens: number;
  /** How many tool results were cut to their ends. */
  cutResults: number;
  /** The oldest messages did not fit. */
  dropped: boolean;
}

/** An agent's conversation in the background. Status and result are those of its latest turn. */
export interface Session {
  id: string;
  description: string;
  status: SessionStatus;
  agent: string;
  model?: string;
  /** What runs it: a process of Coppice's own, or OpenCode. */
  host: "coppice" | "opencode";
  /** The conversation that started it: a session, an attempt, or one in an agent that a person is using. */
  parent: string;
  /** 1 unless a session started it. */
  depth: number;
  /** The attempt on whose behalf it works. It ends with that attempt's turn. */
  attempt?: string;
  cwd: string;
  forked: boolean;
  resumed: boolean;
  inherited?: Inheritance;
  turns: number;
  /** The agent's own id for the conversation, once it has opened one. */
  agentSession?: string;
  /** The process that will record the end of the turn. */
  process: ProcessIdentity;

  /** The conversation that asked for the latest turn, until it has been told of the end. */
  notify?: string;
  /** The agent's last words, or why it stopped. */
  result?: string;
  /** Over all turns. */
  usage: Usage;
  startedAt: number;
  endedAt?: number;
}

export function sessionName({ id, forked, resumed }: Pick<Session, "id" | "forked" | "resumed">): string {
  return [id, forked && "(forked)", resumed && "(resumed)"].filter(Boolean).join(" ");
}

/** Outside a run a session has a name of its own, so that its claims are its own. */
export function actorOf({ id, agent }: Session): string {
  return `agent:${agent}:${id}`;
}

export function sessionLine(session: Session): string {
  return oneLine(`${sessionName(session)} ${session.status}: ${session.description}`);
}

export function describeLaunch({ id, agent, description, turns, inherited }: Session): string {
  const what = oneLine(`${id} (${agent}): ${description}`);
  if (turns > 1) return `Resumed ${what}`;
  return inherited ? `Forked ${what}\nIt was given ${describeInheritance(inherited)}.` : `Started ${what}`;
}

export function describeInheritance({ messages, tokens, cutResults, dropped }: Inheritance): string {
  return [
    `${plural(messages, "message")} of the conversation (about ${plural(tokens, "token")})`,
    cutResults > 0 && `with ${plural(cutResults, "long tool result")} cut to the end`,
    dropped && "without the oldest, which did not fit",
  ]
    .filter(Boolean)
    .join(", ");
}

/** What a parent is told of the sessions that have ended. Empty if none has. */
export function describeEnds(sessions: Session[]): string {
  const lines = sessions.map((session) => {
    const words = oneLine(session.result ?? "");
    const glimpse = words.length > 300 ? `${words.slice(0, 300)}… (background_output has the rest)` : words;
    return `Background session ${sessionLine(session)}\n${glimpse}`.trim();
  });
  return lines.join("\n\n");
}

/** Names the supervisor of its latest turn. */
export function supervisorOf({ id, turns }: Pick<Session, "id" | "turns">): string {
  return `${id}.${turns}`;
}
