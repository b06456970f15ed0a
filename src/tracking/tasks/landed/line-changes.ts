import { tryGitSync } from "../../../platform/git/git.ts";

/**
 * How many more times each line is in each file after a commit than before it. A key is the file's heading in a diff, a line
 * break, and the line. Unlike a diff, it is the same wherever in their files the lines have come to be, and two can be added.
 */
export type LineChanges = Map<string, number>;

/** A merge is set against its first parent. */
const DIFF = ["diff-tree", "--stdin", "--always", "-r", "--no-renames", "--diff-merges=first-parent"];

/** A partial clone is not made to fetch the files that it lacks. */
export const LOCALLY = { GIT_NO_LAZY_FETCH: "1" };

/** A larger file is compared as a whole. */
const LARGEST_TEXT = "core.bigFileThreshold=512k";

/** By commit. One that git cannot read is left out. */
export function pathsChangedBy(root: string, commits: string[]): Map<string, string[]> {
  return new Map(
    diffsOf(root, commits, ["--raw"]).map(([commit, lines]) => [
      commit,
      lines.flatMap((line) => line.split("\t")[1] ?? []),
    ]),
  );
}

export function linesChangedBy(root: string, commits: string[]): Map<string, LineChanges> {
  return new Map(
    diffsOf(root, commits, ["--unified=0", "--full-index"]).map(([commit, lines]) => [commit, countLines(lines)]),
  );
}

export function sumOf(first: LineChanges, second: LineChanges): LineChanges {
  const sum = new Map(first);
  for (const [key, count] of second) add(sum, key, count);
  return sum;
}

/** The lines of text that it adds. */
export function linesAddedBy(changes: LineChanges): string[] {
  return [...changes].flatMap(([key, count]) => (count > 0 && key.split("\n")[1]) || []);
}

function diffsOf(root: string, commits: string[], format: string[]): [commit: string, lines: string[]][] {
  if (commits.length === 0) return [];
  const input = `${commits.join("\n")}\n`;
  const { ok, bytes } = tryGitSync(root, ["-c", LARGEST_TEXT, ...DIFF, ...format], { input, env: LOCALLY });
  const asked = new Set(commits);
  const diffs: [string, string[]][] = [];
  // One character a byte, so that lines in any encoding stay apart.
  for (const line of ok ? bytes.toString("latin1").split("\n") : []) {
    if (asked.has(line)) diffs.push([line, []]);
    else diffs.at(-1)?.[1].push(line);
  }
  return diffs;
}

/** A file's mode counts as a line, and so does the whole of one that is not text. Their keys have an empty line of text. */
function countLines(diff: string[]): LineChanges {
  const changes: LineChanges = new Map();
  let [file, isInHunk] = ["", false];
  let blobs: string[] = [];
  const addFact = (fact: string, count: number) => /^0+$/.test(fact) || add(changes, `${file}\n\n${fact}`, count);
  for (const line of diff) {
    if (line.startsWith("diff --git ")) [file, isInHunk] = [line, false];
    else if (line.startsWith("@@")) isInHunk = true;
    else if (isInHunk && /^[-+]/.test(line)) add(changes, `${file}\n${line.slice(1)}`, line[0] === "+" ? 1 : -1);
    else if (/^(new|old|deleted) (file )?mode /.test(line)) addFact(line.slice(-6), line.startsWith("new") ? 1 : -1);
    else if (line.startsWith("index ")) blobs = line.split(/ |\.\./).slice(1, 3);
    else if (line.startsWith("Binary files "))
      for (const [index, blob] of blobs.entries()) addFact(blob, index === 0 ? -1 : 1);
  }
  return changes;
}

function add(changes: LineChanges, key: string, count: number): void {
  const sum = (changes.get(key) ?? 0) + count;
  if (sum === 0) changes.delete(key);
  else changes.set(key, sum);
}
