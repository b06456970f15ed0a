import { formatDuration } from "../../../model/duration.ts";
import { type Session, type SessionStatus, sessionName } from "../../../model/session.ts";
import { isoTime } from "../../../model/task.ts";
import { oneLine } from "../../../model/text.ts";
import { describeUsage } from "../../../model/usage.ts";
import { paint, type Style } from "../output.ts";

const STATUS_STYLE: Record<SessionStatus, Style> = {
  running: "yellow",
  finished: "green",
  failed: "red",
  died: "red",
  cancelled: "dim",
};

export function sessionJson(session: Session): object {
  const { id, description, status, agent, model = null, parent, depth, cwd, forked, resumed, turns, usage } = session;
  const { inherited = null, result = null, startedAt, endedAt } = session;
  const times = { startedAt: isoTime(startedAt), endedAt: endedAt === undefined ? null : isoTime(endedAt) };
  return {
    id,
    description,
    status,
    agent,
    model,
    parent,
    depth,
    cwd,
    forked,
    resumed,
    turns,
    inherited,
    result,
    usage,
    ...times,
  };
}

export function sessionTable(sessions: Session[]): string[] {
  const width = sessions.reduce((most, session) => Math.max(most, sessionName(session).length), 0);
  return sessions.map((session) => {
    const { status, description, agent, startedAt, usage } = session;
    const facts = [agent, `${formatDuration(Math.max(1000, Date.now() - startedAt))} ago`, describeUsage(usage)];
    return [
      paint("cyan", sessionName(session).padEnd(width)),
      paint(STATUS_STYLE[status], status.padEnd("cancelled".length)),
      oneLine(description),
      paint("dim", oneLine(facts.filter(Boolean).join(", "))),
    ].join("  ");
  });
}
