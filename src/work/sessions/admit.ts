import type { Delegation } from "../../model/capabilities/sessions.ts";
import { CoppiceError } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import type { Session } from "../../model/session.ts";
import { oneLine, plural } from "../../model/text.ts";
import { identify, isAlive } from "../../platform/process/processes.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptUnderWay } from "../../platform/store/attempts.ts";
import { openSessions, readSession, writeSession } from "../../platform/store/sessions.ts";
import type { TurnFacts } from "./host.ts";
import { findSession } from "./list.ts";

const DESCRIPTION_CHARACTERS = 80;

/** Records a turn as begun. The limits are checked under the write lock, so launches that race cannot pass them. */
export function admit(workspace: Workspace, request: Delegation, { pid, ...facts }: TurnFacts): Session {
  const { db } = workspace;
  const { caller } = request;
  const { maxSessionDepth, maxSessions } = requireSettings(workspace.root);

  return db.transaction(() => {
    const attempt = caller.attempt && attemptUnderWay(db, caller.attempt).id;
    const resumed = request.resume === undefined ? undefined : findSession(workspace, request.resume);
    if (resumed) checkFree(resumed, attempt);
    const depth = (readSession(db, caller.conversation)?.depth ?? 0) + 1;
    if (depth > maxSessionDepth) {
      throw new CoppiceError(
        "limit_exceeded",
        `Work may be delegated ${plural(maxSessionDepth, "level")} deep (maxSessionDepth). Do this yourself.`,
      );
    }
    const live = openSessions(db).filter(({ process }) => isAlive(process));
    if (live.length >= maxSessions) {
      throw new CoppiceError(
        "limit_exceeded",
        `Only ${plural(maxSessions, "session")} may run at once (maxSessions). Wait for one to end, or cancel one.`,
      );
    }

    const described = request.description?.trim() || resumed?.description || request.prompt.trim();
    const session: Session = {
      ...(resumed ?? {
        id: randomId("s"),
        parent: request.forkOf ?? caller.conversation,
        usage: {},
        startedAt: Date.now(),
      }),
      ...facts,
      description: [...oneLine(described.slice(0, 1000))].slice(0, DESCRIPTION_CHARACTERS).join(""),
      status: "running",
      forked: resumed?.forked ?? request.fork === true,
      resumed: resumed !== undefined,
      turns: (resumed?.turns ?? 0) + 1,
      depth,
      attempt,
      process: identify(pid),
      notify: caller.conversation,

      result: undefined,
      endedAt: undefined,
    };
    writeSession(db, session);
    return session;
  });
}

function checkFree({ id, status, attempt: own }: Session, attempt: string | undefined): void {
  if (status === "running") throw new CoppiceError("refused", `${id} is still running. Wait for it, or cancel it.`);
  // An attempt's worktree is given to the next attempt, and its agent has no business in any other folder.
  if (own !== attempt) {
    throw new CoppiceError("refused", `${id} worked in a folder that is not yours. Start a new session.`);
  }
}
