import { CoppiceError } from "../../model/errors.ts";
import type { Session } from "../../model/session.ts";
import { isAlive } from "../../platform/process/processes.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { allSessions, readSession } from "../../platform/store/sessions.ts";

/** Every background session, oldest first. `transcriptPath(workspace, id)` is where each one's transcript is. */
export function listSessions(workspace: Workspace): Session[] {
  return allSessions(workspace.db).map((session) => asItIs(workspace, session));
}

/** By its id, or a unique start of that with or without its `s-`. */
export function findSession(workspace: Workspace, reference: string): Session {
  const typed = reference.trim();
  const exact = readSession(workspace.db, typed);
  const starts = ({ id }: Session) => typed !== "" && (id.startsWith(typed) || id.startsWith(`s-${typed}`));
  const [only, another] = exact ? [exact] : allSessions(workspace.db).filter(starts);
  if (only && !another) return asItIs(workspace, only);
  if (only) throw new CoppiceError("ambiguous", `"${reference}" matches several sessions. Give the whole id.`);
  throw new CoppiceError("not_found", `No session matches "${reference}". See background_list or "coppice bg list".`);
}

function asItIs({ db }: Workspace, session: Session): Session {
  if (session.status !== "running" || isAlive(session.process)) return session;
  // It may have recorded its end, or been resumed, since it was read.
  const now = readSession(db, session.id) ?? session;
  if (now.status !== "running" || isAlive(now.process)) return now;
  return { ...now, status: "died", result: "Its process ended in the middle of a turn." };
}
