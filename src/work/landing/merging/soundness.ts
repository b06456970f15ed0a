import { groupsIn, type Part } from "./entries.ts";
import { mapVersions, type Versions } from "./hunks.ts";

/** Whether the merged text, read afresh, has the entries that were put in it: none has run into another, or come apart. */
export function readsBack(merged: Part[], read: Part[]): boolean {
  const found = groupsIn(read);
  return groupsIn(merged).every(({ entries }, at) => {
    const others = found[at]?.entries;
    return (
      others?.length === entries.length &&
      entries.every(({ text, parts }, index) => text === others[index]?.text && readsBack(parts, others[index].parts))
    );
  });
}

/** The names that are defined again in one scope, where none of the other versions has as many. */
export function doubledNames(merged: Part[], ...others: Part[][]): string[] {
  const all = definitionsIn(merged);
  if (new Set(all).size === all.length) return [];
  const sides = others.map((parts) => definitionsIn(parts));
  const nameIn = (path: string) => path.slice(path.lastIndexOf("\0") + 1);
  const grown = (keyOf: (path: string) => string) => {
    const before = sides.map((paths) => tally(paths.map(keyOf)));
    const counts = [...tally(all.map(keyOf))];
    return counts
      .filter(([key, count]) => count > Math.max(1, ...before.map((side) => side.get(key) ?? 0)))
      .map(([key]) => key);
  };
  // A scope that one side has renamed may have held a name twice all along.
  const anywhere = grown(nameIn);
  return [...new Set(grown((path) => path).map(nameIn))].filter((name) => anywhere.includes(name));
}

/** Whether each word is there as often as the two sides' changes call for, however the file was cut into entries. */
export function keepsEveryWord(merged: string, texts: Versions<string>): boolean {
  const wordsIn = (text: string) => tally(text.match(/[\p{L}\p{N}_]+/gu) ?? []);
  const found = wordsIn(merged);
  const { base, ours, theirs } = mapVersions(texts, wordsIn);
  return [...found.keys(), ...ours.keys(), ...theirs.keys()].every((word) => {
    const [count = 0, was = 0, our = 0, their = 0] = [found, base, ours, theirs].map((words) => words?.get(word));
    // A change that both have made counts once.
    const mayBeShared = (our - was) * (their - was) > 0;
    const expected = [our + their - was, ...(mayBeShared ? [our, their] : [])];
    return count >= Math.min(...expected) && count <= Math.max(...expected);
  });
}

/** The lines that both sides have moved, and that git has therefore put in both places. */
export function doubledLines(merged: string, texts: Versions<string>): string[] {
  const linesIn = (text: string) =>
    tally(
      text
        .split("\n")
        .map((line) => line.trim())
        .filter((line) => /\w/.test(line)),
    );
  const { base, ours, theirs } = mapVersions(texts, linesIn);
  const isOnce = (line: string) => [base, ours, theirs].every((lines) => lines?.get(line) === 1);
  return [...linesIn(merged)].filter(([line, count]) => count > 1 && isOnce(line)).map(([line]) => line);
}

function definitionsIn(parts: Part[], scope = ""): string[] {
  const groups = groupsIn(parts);
  return groups.flatMap(({ entries }, index) =>
    entries.flatMap(({ name, defines, parts }, at) => {
      const here = `${scope}\0${index}\0`;
      // What one case of a table holds has nothing to do with the next.
      const inner = defines.includes(name) ? name : `${name} ${at}`;
      return [...defines.map((defined) => here + defined), ...definitionsIn(parts, here + inner)];
    }),
  );
}

function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
