import { basename } from "node:path";
import { bagOf, leaders, memoised, ranked, similarity, wordsOf } from "../similarity.ts";
import type { CodeFile } from "../source.ts";
import type { ChangedFile, VersionDiff } from "./change.ts";

export const linesIn = memoised((source: CodeFile) => new Set(source.text.split("\n").map((line) => line.trim())));
const wordBag = memoised((source: CodeFile) => bagOf(new Set(wordsOf(source.text))));
const lineBag = memoised((source: CodeFile) =>
  bagOf([...linesIn(source)].filter((line) => /[\p{L}\p{N}]/u.test(line))),
);

const SAME_FILE = 0.5;

function fileLikeness(a: CodeFile, b: CodeFile): number {
  const content = (similarity(lineBag(a), lineBag(b)) + similarity(wordBag(a), wordBag(b))) / 2;
  const [first, second] = [a, b].map(({ path }) => bagOf(wordsOf(path)));
  const place = first && second ? similarity(first, second) : 0;
  return content + (basename(a.path) === basename(b.path) ? 0.2 : 0) + 0.05 * place;
}

/** What a file became: itself, or the new files most like it. Git cannot say, since it overlooks untracked files. */
export async function successorsOf(source: CodeFile, change: VersionDiff): Promise<CodeFile[]> {
  const same = await change.after.read([source.path]);
  if (same.length > 0) return same;
  const files = await change.filesBeside(source.path);
  const added = files.flatMap(({ before, after }) => (after && !before ? after : []));
  const ranking = ranked(added, (file) => fileLikeness(source, file));
  return leaders(ranking, change.before ? SAME_FILE : 0.8, 0.001).filter((file) => {
    const other = predecessorOf(file, files);
    return !other || fileLikeness(other, file) <= fileLikeness(source, file) + 0.05;
  });
}

/** The deleted file that a new one was renamed from. */
export function predecessorOf(source: CodeFile, files: ChangedFile[]): CodeFile | undefined {
  const deleted = files.flatMap(({ before, after }) => (before && !after ? before : []));
  const ranking = ranked(deleted, (file) => fileLikeness(file, source));
  return leaders(ranking, SAME_FILE, 0)[0];
}

function wordsOnlyIn(source: CodeFile | undefined, other: CodeFile | undefined): Set<string> {
  const lines = source ? [...linesIn(source)].filter((line) => !other || !linesIn(other).has(line)) : [];
  return new Set(wordsOf(lines.join("\n")));
}

export const wordsGained = memoised(({ before, after }: ChangedFile) => wordsOnlyIn(after, before));
export const wordsLost = memoised(({ before, after }: ChangedFile) => wordsOnlyIn(before, after));

/** The few files worth parsing: those whose changed lines have most of the words of `text`, the rare ones above all. */
export function likeliestFiles(
  files: ChangedFile[],
  wordsIn: (file: ChangedFile) => Set<string>,
  { text, name, most }: { text: string; name?: string; most: number },
): ChangedFile[] {
  const weights = [...new Set(wordsOf(text))].map((word) => {
    const spread = files.filter((file) => wordsIn(file).has(word)).length;
    return { word, weight: Math.log(1 + (files.length + 1) / Math.max(1, spread)) };
  });
  const total = weights.reduce((sum, { weight }) => sum + weight, 0) || 1;
  const ranking = ranked(files, (file) => {
    const words = wordsIn(file);
    const share = weights.reduce((sum, { word, weight }) => sum + (words.has(word) ? weight : 0), 0) / total;
    return share + (name !== undefined && words.has(name) ? 0.3 : 0);
  });
  return ranking.flatMap(({ item, score }) => (score >= 0.3 ? item : [])).slice(0, most);
}
