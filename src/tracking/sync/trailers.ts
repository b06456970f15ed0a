import { splitNul, tryGitSync } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { parentOf } from "../../platform/store/queries.ts";
import { eventsOf, readState } from "../../platform/store/state.ts";
import { applyVerb, closeProjectsFrom } from "../tasks/status-change.ts";
import { decisionsIn, TRAILER_EVENT } from "./merge.ts";

export interface Landed {
  task: string;
  commit: string;
  author: string;
}

/** Anywhere in a message, since squashing commits moves their trailers into its body. */
const TRAILER = /^[ \t]*Coppice-Task:[ \t]*(\S.*?)\s*$/gim;
const REVERT = /^This reverts commit (\w{7,})(?:, reversing\s+changes made to (\w{7,}))?/gm;

/** The open tasks that a commit on the checked-out branch has landed, and whose status nobody has ever set. */
export function unrecordedLandings({ root, db }: Workspace): Landed[] {
  return landingsIn(root).filter(
    ({ task }) => readState(db, task)?.status === "open" && decisionsIn({ events: eventsOf(db, task) }).length === 0,
  );
}

export function recordLandings(workspace: Workspace, landings: Landed[]): void {
  const { db } = workspace;
  db.transaction(() => {
    for (const { task, commit, author } of landings) {
      if (readState(db, task)?.status !== "open") continue;
      applyVerb(workspace, task, "done", {
        actor: author,
        event: TRAILER_EVENT,
        message: `Landed as ${commit.slice(0, 12)}.`,
      });
      closeProjectsFrom(workspace, parentOf(db, task));
    }
  });
}

/** Newest first, so that a revert is met before what it undoes, and one that was itself reverted undoes nothing. */
function landingsIn(root: string): Landed[] {
  const wanted = ["-i", "--grep=Coppice-Task:", "--grep=This reverts commit"];
  const log = tryGitSync(root, ["log", "-z", "--topo-order", "--no-show-signature", "--format=%H%n%an%n%B", ...wanted]);
  const reverted = new Set<string>();
  const landings = new Map<string, Landed>();
  for (const entry of splitNul(log.stdout)) {
    const [commit = "", author = ""] = entry.split("\n", 2);
    if (abbreviationsOf(commit).some((name) => reverted.has(name))) continue;
    for (const [, undone = "", mainline] of entry.matchAll(REVERT)) {
      // Reverting a merge undoes every commit that it brought in.
      const commits = mainline
        ? tryGitSync(root, ["rev-list", `${mainline}..${undone}`, "--"]).stdout.split("\n")
        : [undone];
      for (const each of commits) reverted.add(each);
    }
    for (const [, task = ""] of entry.matchAll(TRAILER))
      if (!landings.has(task)) landings.set(task, { task, commit, author });
  }
  return [...landings.values()];
}

function abbreviationsOf(commit: string): string[] {
  return Array.from(commit, (_, index) => commit.slice(0, index + 1));
}
