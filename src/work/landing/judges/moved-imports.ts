import { posix } from "node:path";

const IMPORT =
  /^\s*(import|from|use|using|package|require\w*|source|#include|alias)\b|\bfrom\s+["']|\b(require|import|mock)\(/;

/** The words by which code refers to a file: its folders and its name. */
export function wordsOfPath(path: string): string[] {
  return posix.join(posix.dirname(path), posix.parse(path).name).match(/[\w-]+/g) ?? [];
}

/**
 * An earlier test, pointed at the modules that the work has moved. A line is taken from the new version only if it
 * differs in nothing but where it imports from, or in `moved`, the words that only one of a moved file's paths has.
 */
export function withMovedImports(old: string, now: string, moved: Set<string>): string {
  const [had, has] = [new Set(old.split("\n")), new Set(now.split("\n"))];
  const added = [...has].filter((line) => !had.has(line));
  const shapeOf = (line: string) =>
    (IMPORT.test(line) ? line.replace(/(["'])[^"']*\1|(?<=^\s{0,40}(from|package) )[\w.]+/g, "") : line)
      .replace(/[\w-]+/g, (word) => (moved.has(word) ? "" : word))
      .replace(/\.+\/|[./:]/g, "");
  const byShape = new Map<string, string[]>();
  for (const line of added) byShape.set(shapeOf(line), [...(byShape.get(shapeOf(line)) ?? []), line]);
  const imports = added.filter((line) => IMPORT.test(line)).slice(0, 200);
  const namesIn = (line: string): string[] => shapeOf(line).match(/\w+|[{}()]/g) ?? [];

  function successorOf(line: string): string | undefined {
    const same = byShape.get(shapeOf(line));
    if (same) return same.length > 1 ? same.shift() : same[0];
    // The work may import more from the moved module than the earlier test did.
    return IMPORT.test(line)
      ? imports.find((other) => namesIn(line).every((name) => namesIn(other).includes(name)))
      : undefined;
  }
  return old
    .split("\n")
    .map((line) => (has.has(line) ? line : (successorOf(line) ?? line)))
    .join("\n");
}
