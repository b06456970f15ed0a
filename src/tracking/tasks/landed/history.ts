import { join } from "node:path";
import { splitNul, tryGitSync } from "../../../platform/git/git.ts";
import { readIfThere } from "../../../platform/git/repository.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { readMeta, writeMeta } from "../../../platform/store/meta.ts";

/** A commit that finishes tasks, or reverts other commits. */
interface Entry {
  commit: string;
  author: string;
  /** When it was authored, which a rebase keeps. */
  at: number;
  subject: string;
  tasks?: string[];
  /** The commits that it names as reverted, perhaps in short. */
  undoes?: string[];
}

export interface TaskCommit extends Pick<Entry, "commit" | "author" | "at"> {
  task: string;
  revertedBy: string | undefined;
  /** A later revert that quotes its subject. A rebase or a squash leaves one naming the wrong commit, or none. */
  doubtedBy: string | undefined;
}

/** What a branch's commit messages say of tasks. */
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
function entriesAt({ db, root, repository }: Workspace, tip: string): Entry[] {
  const shallow = readIfThere(join(repository.commonDir, "shallow"));
  const [known, kept] = db.json<[{ tip: string; shallow: string } | null, Entry[] | null]>(
    `SELECT json_array(json((SELECT value FROM meta WHERE key = 'history tip')), json((SELECT value FROM meta WHERE key = 'history')))`,
  );
  const isUsable = known?.shallow === shallow && kept !== null;
  if (isUsable && known.tip === tip) return kept;

  const since = isUsable ? readLog(root, `${known.tip}...${tip}`) : undefined;
  const { gained = [], lost = new Set() } = since ?? readLog(root, tip) ?? {};
  const entries = [...gained, ...(since && kept ? kept.filter(({ commit }) => !lost.has(commit)) : [])];
  db.unsynced(() =>
    db.transaction(() => {
      const isSame = since && gained.length + lost.size === 0;
      if (isSame && readMeta<{ tip: string }>(db, "history tip")?.tip !== known?.tip) return;
      if (!isSame) writeMeta(db, "history", entries);
      writeMeta(db, "history tip", { tip, shallow });
    }),
  );
  return entries;
}

/** Undefined if git no longer has a commit that the range names. */
function readLog(root: string, range: string): { gained: Entry[]; lost: Set<string> } | undefined {
  const wanted = ["-i", "--basic-regexp", "--grep=Coppice-Task:", "--grep=This reverts commit", '--grep=^Revert "'];
  const format = ["--no-commit-header", "--left-right", "--encoding=UTF-8", "--format=%x00%m%n%H%n%an%n%at%n%B"];
  const { ok, stdout } = tryGitSync(root, ["rev-list", "--topo-order", ...format, ...wanted, range, "--"]);
  if (!ok) return undefined;
  const gained: Entry[] = [];
  const lost = new Set<string>();
  for (const text of splitNul(stdout)) {
    const [side, commit = "", author = "", seconds, subject = ""] = text.split("\n", 5);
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
    gained.push({
      commit,
      author,
      at: 1000 * Number(seconds),
      subject,
      ...(tasks.length > 0 && { tasks }),
      ...(isRevert && { undoes }),
    });
  }
  return { gained, lost };
}
