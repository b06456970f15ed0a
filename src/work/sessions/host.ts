import type { Delegation, SessionOutput } from "../../model/capabilities/sessions.ts";
import type { Session, SessionStatus } from "../../model/session.ts";
import type { Usage } from "../../model/usage.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { ForkLimits } from "./fork/trim.ts";

/** All that differs between the programs that can run a session. */
export interface SessionHost {
  name: Session["host"];
  /** Does all that can fail before anything is recorded, and leaves nothing behind if it does fail. */
  prepare(request: Delegation, resumed: Session | undefined): Promise<PreparedTurn>;
  /** Resolves once the agent has stopped. */
  stop(session: Session): Promise<void>;
}

export interface PreparedTurn {
  facts: TurnFacts;
  /** Resolves once the agent is under way. By the time that `over` resolves, the host has recorded the end if it could. */
  begin(admitted: Admitted): Promise<{ over: Promise<unknown> }>;
  abandon(): Promise<void>;
}

/** `pid` is of the process that will record the end of the turn. */
export type TurnFacts = Pick<Session, "host" | "agent" | "model" | "cwd" | "agentSession" | "inherited"> & {
  pid: number;
};

export interface Admitted {
  session: Session;
  transcript: string;
}

export interface TurnEnd {
  status: Exclude<SessionStatus, "running">;
  result: string;
  usage?: Usage;
}

/** The record of sessions, and the limits on them. All that goes in or out is plain data. */
export interface SessionRecords {
  /** Records a new session or a further turn, unless a limit forbids it. */
  admit(request: Delegation, facts: TurnFacts): Promise<Admitted>;
  /** The first end to be recorded for a turn stands. */
  end(id: string, turn: number, end: TurnEnd): Promise<Session>;
  find(reference: string): Promise<Session>;
  list(): Promise<Session[]>;
  output(reader: string, reference: string, waitMs: number): Promise<SessionOutput>;
  news(conversation: string): Promise<Session[]>;
  limits(): Promise<ForkLimits & Pick<Settings, "timeout" | "idleTimeout">>;
}
