import { basename, dirname } from "node:path";
import type { Database } from "../../../platform/store/database.ts";
import { wordsOf } from "../similarity.ts";
import type { CodeFile } from "../source.ts";
import { familyOf } from "../syntax/languages.ts";
import type { IndexedNode } from "./node.ts";

const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?)\//i;
const TEST_AFFIX = /^test_|[._-](test|spec)s?$|(?<=[a-z\d])(Tests?|Spec|IT)$/;
const MOST_TESTS = 10;

export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_AFFIX.test(stemOf(path));
}

/** A test file's words, with a space on each side of each. Rust keeps tests at the foot of the file they test. */
export function testWordsOf({ path, text }: CodeFile): string | null {
  const from = isTestFile(path) ? 0 : path.endsWith(".rs") ? text.indexOf("#[cfg(test)]") : -1;
  return from < 0 ? null : ` ${[...new Set(wordsOf(text.slice(from)))].join(" ")} `;
}

/** Test files that mention a symbol's name and are also tied to its file or class. It goes by words, not by calls. */
export function relatedTests(db: Database, { path, symbol }: IndexedNode): string[] {
  const [name, owner] = symbol.split(".").reverse();
  const mentions = db.all<{ path: string; words: string }>(
    "SELECT path, words FROM test_words WHERE instr(words, ?) ORDER BY path",
    ` ${name} `,
  );
  const stem = stemOf(path);
  const tie = (test: { path: string; words: string }): number => {
    if (familyOf(test.path) !== familyOf(path) || (test.path === path && isTestFile(path))) return 0;
    if (stemOf(test.path).replace(TEST_AFFIX, "").toLowerCase() === stem.toLowerCase()) return 3;
    if (wordsOf(owner ?? stem).every((word) => test.words.includes(` ${word} `))) return 2;
    return owner === undefined && dirname(test.path) === dirname(path) ? 1 : 0;
  };
  return mentions
    .map((test) => ({ test: test.path, strength: tie(test) }))
    .filter(({ strength }) => strength > 0)
    .sort((a, b) => b.strength - a.strength)
    .slice(0, MOST_TESTS)
    .map(({ test }) => test);
}

function stemOf(path: string): string {
  return basename(path).replace(/\.[^.]*$/, "");
}
