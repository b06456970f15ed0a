import { join } from "node:path";
import { splitNul, tryGitSync } from "../../../platform/git/git.ts";
import { readIfThere } from "../../../platform/git/repository.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { landedWork } from "../../../platform/store/absences.ts";
import { readMeta, writeMeta } from "../../../platform/store/meta.ts";
import { selectIds } from "../../../platform/store/task-lists.ts";
import { findUnmarkedReverts, MOST_SUSPECTS } from "./unmarked-reverts.ts";

/** A commit that finishes tasks, or reverts other commits. */
interface Entry {
  commit: string;
  author: string;
  /** When it was authored, which a rebase keeps. */
  at: number;
  subject: string;
  tasks?: string[];
  /** The commits that it reverts, perhaps in short. */
  undoes?: string[] | undefined;
}

/** Any commit. One that `mayRevert` is a person's, and no merge, and its message says nothing of tasks or reverts. */
interface Logged {
  entry: Entry;
  mayRevert: boolean;
}

export interface TaskCommit extends Pick<Entry, "commit" | "author" | "at"> {
  task: string;
  revertedBy: string | undefined;
  /** A later revert that quotes its subject. A rebase or a squash leaves one naming the wrong commit, or none. */
  doubtedBy: string | undefined;
}

/** What a branch's commits say of tasks. */
export interface History {
  /** The latest commit that has each task's trailer. */
  landings: Map<string, TaskCommit>;
  /** The commit that reverted this one, unless that was reverted too. */
  revertOf(commit: string): string | undefined;
  /** Those that have not been reverted themselves, newest first. */
  reverts: Pick<Entry, "commit" | "at">[];
  lastRevert: string | undefined;
}

/** Anywhere in a message, since squashing commits moves their trailers into its body. */
const TRAILER = /^[ \t]*Coppice-Task:[ \t]*(\S.*?)\s*$/gim;
const REVERT = /^[ \t]*This reverts commit ([0-9a-f]{7,})(?:, reversing\s+changes made to ([0-9a-f]{7,}))?/gm;
const QUOTED_SUBJECT = /^Revert "(.*)"/;
const SHORTEST_NAME = 7;
const TELLING = ["-i", "--basic-regexp", "--grep=Coppice-Task:", "--grep=This reverts commit", '--grep=^Revert "'];
/** A run's commit may undo an earlier task's work because that is its own task. */
const BY_A_RUN = /^[ \t]*Coppice-Attempt:/im;

export function readHistory(workspace: Workspace, tip: string): History {
  const landings = new Map<string, TaskCommit>();
  const reverts = new Map<string, { undone: string; by: string }>();
  const quoted = new Map<string, string>();
  const revertOf = (commit: string) => {
    const found = reverts.get(commit.slice(0, SHORTEST_NAME));
    return found && commit.startsWith(found.undone) ? found.by : undefined;
  };
  const entries = entriesAt(workspace, tip);
  const names = new Set(entries.map(({ commit }) => commit.slice(0, SHORTEST_NAME)));
  let lastRevert: string | undefined;
  // Newest first, so that a revert is met before what it undoes, and one that was itself reverted undoes nothing.
  for (const { tasks = [], undoes, ...entry } of entries) {
    const { commit, subject } = entry;
    const revertedBy = revertOf(commit);
    for (const task of tasks)
      if (!landings.has(task)) landings.set(task, { ...entry, task, revertedBy, doubtedBy: quoted.get(bare(subject)) });
    if (undoes) lastRevert ??= commit;
    if (!undoes || revertedBy) continue;
    for (const undone of undoes) reverts.set(undone.slice(0, SHORTEST_NAME), { undone, by: commit });
    const title = QUOTED_SUBJECT.exec(subject)?.[1];
    const isPlain = undoes.some((undone) => names.has(undone.slice(0, SHORTEST_NAME)));
    if (title !== undefined && !isPlain && !quoted.has(bare(title))) quoted.set(bare(title), commit);
  }
  const standing = entries.filter(({ commit, undoes }) => undoes && !revertOf(commit));
  return { landings, revertOf, reverts: standing, lastRevert };
}

/** Whether nothing suggests that the commit has been reverted. */
export function isStanding({ revertedBy, doubtedBy }: TaskCommit): boolean {
  return (revertedBy ?? doubtedBy) === undefined;
}

/** Without the pull request's number that a squash adds. */
function bare(subject: string): string {
  return subject.replace(/ \(#\d+\)$/, "");
}

/** The entries of the last commit that was asked about are kept, so only the commits between the two are read. */
function entriesAt(workspace: Workspace, tip: string): Entry[] {
  const { db, root, repository } = workspace;
  const shallow = readIfThere(join(repository.commonDir, "shallow"));
  const [known, kept] = db.json<[{ tip: string; shallow: string } | null, Entry[] | null]>(
    `SELECT json_array(json((SELECT value FROM meta WHERE key = 'history tip')), json((SELECT value FROM meta WHERE key = 'history')))`,
  );
  const isUsable = known?.shallow === shallow && kept !== null;
  if (isUsable && known.tip === tip) return kept;

  const since = isUsable ? readLog(root, [`${known.tip}...${tip}`]) : undefined;
  const older = since && kept ? kept.filter(({ commit }) => !since.lost.has(commit)) : [];
  const gained = entriesAmong(workspace, since?.gained ?? readWholeLog(root, tip), older);
  const entries = [...gained, ...older];
  db.unsynced(() =>
    db.transaction(() => {
      const isSame = since && gained.length === 0 && older.length === kept?.length;
      if (isSame && readMeta<{ tip: string }>(db, "history tip")?.tip !== known?.tip) return;
      if (!isSame) writeMeta(db, "history", entries);
      writeMeta(db, "history tip", { tip, shallow });
    }),
  );
  return entries;
}

/** Those of the new commits that finish tasks or revert others, whether or not they say that they revert. */
function entriesAmong(workspace: Workspace, log: Logged[], older: Entry[]): Entry[] {
  const { db } = workspace;
  const isEntry = ({ tasks, undoes }: Entry) => (tasks ?? undoes) !== undefined;
  const fresh = log.map(({ entry }) => entry);
  const suspects = log.flatMap(({ entry, mayRevert }) => (mayRevert ? entry.commit : []));
  if (suspects.length === 0) return fresh.filter(isEntry);
  const marked = [...fresh.filter(isEntry), ...older];
  const trailed = new Set(marked.flatMap(({ tasks = [] }) => tasks));
  // A squash may have dropped a task's trailer.
  const untrailed = selectIds(db, { statuses: ["done"] }).filter((id) => !trailed.has(id));
  const recorded = new Set(landedWork(db, "done", untrailed).map(({ commit }) => commit));
  const undoable = trailed.size + recorded.size > 0 ? [...marked.map(({ commit }) => commit), ...recorded] : [];
  const undone = findUnmarkedReverts(
    workspace,
    suspects.filter((commit) => !recorded.has(commit)),
    undoable,
  );
  return fresh
    .map((entry) => (undone.has(entry.commit) ? { ...entry, undoes: undone.get(entry.commit) } : entry))
    .filter(isEntry);
}

/** The latest commits, and of the rest only those whose messages tell something. */
function readWholeLog(root: string, tip: string): Logged[] {
  const telling = readLog(root, [...TELLING, tip])?.gained ?? [];
  const latest = readLog(root, [`--max-count=${MOST_SUSPECTS}`, tip])?.gained ?? [];
  const listed = new Set(latest.map(({ entry }) => entry.commit));
  return [...latest, ...telling.filter(({ entry }) => !listed.has(entry.commit))];
}

/** Undefined if git no longer has a commit that the range names. */
function readLog(root: string, range: string[]): { gained: Logged[]; lost: Set<string> } | undefined {
  const format = ["--no-commit-header", "--left-right", "--encoding=UTF-8", "--format=%x00%m%n%H%n%P%n%an%n%at%n%B"];
  const { ok, stdout } = tryGitSync(root, ["rev-list", "--topo-order", ...format, ...range, "--"]);
  if (!ok) return undefined;
  const gained: Logged[] = [];
  const lost = new Set<string>();
  for (const text of splitNul(stdout)) {
    const [side, commit = "", parents = "", author = "", seconds, subject = ""] = text.split("\n", 6);
    if (side === "<") {
      lost.add(commit);
      continue;
    }
    const tasks = [...text.matchAll(TRAILER)].map(([, task = ""]) => task);
    // Reverting a merge undoes every commit that it brought in.
    const undoes = [...text.matchAll(REVERT)].flatMap(([, undone = "", mainline]) =>
      mainline
        ? tryGitSync(root, ["rev-list", `${mainline}..${undone}`, "--"])
            .stdout.split("\n")
            .filter(Boolean)
        : undone,
    );
    const isRevert = undoes.length > 0 || QUOTED_SUBJECT.test(subject);
    const entry = {
      commit,
      author,
      at: 1000 * Number(seconds),
      subject,
      ...(tasks.length > 0 && { tasks }),
      ...(isRevert && { undoes }),
    };
    gained.push({ entry, mayRevert: !isRevert && tasks.length === 0 && /^\w+$/.test(parents) && !BY_A_RUN.test(text) });
  }
  return { gained, lost };
}
