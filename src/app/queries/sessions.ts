import type { Session } from "../../model/session.ts";
import { isAlive } from "../../platform/process/processes.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readAttempt } from "../../platform/store/attempts.ts";
import { openSessions } from "../../platform/store/sessions.ts";
import { type AttemptSummary, summaryOf } from "./attempts.ts";

/** The sessions that come from one conversation which is not itself among them. */
export interface SessionTree {
  conversation: string;
  /** Null when the conversation is one that a person is having. */
  attempt: AttemptSummary | null;
  /** Each is followed by those that it started, or that were forked from it. `level` counts from 0. */
  branches: { session: Session; level: number }[];
}

/** The newest tree comes first. `sessions` are oldest first, so a parent is met before its children. */
export function sessionTrees(workspace: Workspace, sessions: Session[]): SessionTree[] {
  const trees = new Map<string, SessionTree>();
  const treeHolding = new Map<string, SessionTree>();
  for (const session of sessions) {
    const { id, parent } = session;
    const tree = treeHolding.get(parent) ?? trees.get(parent) ?? emptyTree(workspace, parent);
    const { branches } = tree;
    const above = branches.findIndex((branch) => branch.session.id === parent);
    const level = (branches[above]?.level ?? -1) + 1;
    const next = branches.findIndex((branch, index) => index > above && branch.level < level);
    branches.splice(next < 0 ? branches.length : next, 0, { session, level });
    trees.set(tree.conversation, tree);
    treeHolding.set(id, tree);
  }
  return [...trees.values()].reverse();
}

export function liveSessions({ db }: Workspace): number {
  return openSessions(db).filter(({ process }) => isAlive(process)).length;
}

function emptyTree(workspace: Workspace, conversation: string): SessionTree {
  const attempt = readAttempt(workspace.db, conversation);
  return { conversation, attempt: attempt ? summaryOf(workspace, attempt) : null, branches: [] };
}
