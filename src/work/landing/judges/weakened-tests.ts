import { groupBy } from "../../../model/group-by.ts";
import { hasTestName } from "./naming.ts";
import { squeezed } from "./source-text.ts";
import { asOneTest, type OutlinedTest, outlineTests, type TestOutline, WHOLE_FILE } from "./test-outline.ts";
import { assertionsIn, escapesIn } from "./test-strength.ts";
import { brief } from "./wording.ts";

/** One touched file. A side is missing where it is absent or no runner would take it for tests. */
export interface TestFileEdit {
  before?: { path: string; text: string };
  after?: { path: string; text: string };
}

const ROW = /^(pytest\.param)?[([{].*["'`\d].*,$|^["'][^"']+["']: *[([{]/;
const ONLY = /(^|[.>])only\b|^f(it|describe|context)$|\bfocus\b/;

/** From the surest sign that two tests are one, to the weakest. */
const LIKENESSES: ((test: OutlinedTest) => string | undefined)[] = [
  ({ path, scope, name, fingerprint }) => [path, scope, name, fingerprint].join("\0"),
  ({ name, fingerprint }) => [name, fingerprint].join("\0"),
  ({ fingerprint }) => fingerprint,
  ({ path, scope, name }) => [path, scope, name].join("\0"),
  ({ name }) => name || undefined,
];

/** A sentence for each way in which these files test less than they did. */
export function weakenedTests(edits: TestFileEdit[]): string[] {
  const files = edits.map(({ before, after }) => ({
    before: before && outlineTests(before.path, before.text),
    after: after && outlineTests(after.path, after.text),
  }));
  const outlines = files.flatMap(({ after }) => after ?? []);
  const earlier = files.flatMap(({ before }) => testsOf(before));
  const { pairs, lost, added } = pairUp(earlier, outlines.flatMap(testsOf));
  const changed = pairs.filter(([old, now]) => old.plain !== now.plain || old.marks.length !== now.marks.length);
  const fresh = [...added, ...changed.map(([, now]) => now)];
  const survivors = new Survivors(
    files.flatMap(({ before }) => before ?? []),
    outlines,
    fresh,
  );

  const missing = lost.filter((test) => !survivors.keep(test));
  const replacements = added.filter((test) => test.marks.length === 0 && checksSomething(test));
  const remaining = new Set(outlines.map(({ path }) => path));
  return [
    ...(missing.length > replacements.length ? missing.map((test) => lossOf(test, remaining)) : []),
    ...changed.flatMap(([old, now]) => weakeningOf(old, now, survivors) ?? []),
    ...lostRows(edits),
    ...added.filter(({ marks }) => marks.some((mark) => ONLY.test(mark))).map(focusOf),
    ...files.flatMap(({ before, after }) => {
      const mark = before && after && gained(before.marks, after.marks);
      return mark && testsOf(before).length > 0
        ? [`${brief(after.path)} gains "${brief(mark)}", which can keep its tests from running or failing.`]
        : [];
    }),
  ];
}

/** A table's rows are tests too. One that is reworded or moves is left to the run with the earlier judges. */
function lostRows(edits: TestFileEdit[]): string[] {
  const linesOf = (text = "") => text.split("\n").map((line) => line.trim());
  const [had = [], has = []] = (["before", "after"] as const).map((side) =>
    edits.flatMap((edit) => linesOf(edit[side]?.text)),
  );
  const [earlier, later] = [new Set(had), new Set(has)];
  if (has.some((line) => !earlier.has(line) && !/^(#|\/\/|$)/.test(line))) return [];
  return edits.flatMap(({ before, after }) => {
    const row = linesOf(before?.text).find((line) => ROW.test(line) && !later.has(line));
    return after && row ? [`${brief(after.path)} loses the case ${brief(row, 80)}`] : [];
  });
}

function testsOf(outline: TestOutline | undefined): OutlinedTest[] {
  if (!outline || outline.tests.length > 0) return outline?.tests ?? [];
  const isScript = outline.code === "" || /\.(sh|bash)$|\/[^.]*$/.test(outline.path) || hasTestName(outline.path);
  const isHelper = /\.(go|rs|java|kt|cs)$/.test(outline.path);
  const isTest = !isHelper && outline.plain.trim() !== "" && (isScript || assertionsIn(outline).length > 0);
  return isTest ? [asOneTest(outline)] : [];
}

function pairUp(earlier: OutlinedTest[], later: OutlinedTest[]) {
  const pairs: [OutlinedTest, OutlinedTest][] = [];
  const lost = new Set(earlier);
  const added = new Set(later);
  for (const keyOf of LIKENESSES) {
    const candidates = groupBy(added, keyOf);
    candidates.delete(undefined);
    for (const old of lost) {
      const now = candidates.get(keyOf(old))?.shift();
      if (!now) continue;
      pairs.push([old, now]);
      lost.delete(old);
      added.delete(now);
    }
  }
  return { pairs, lost: [...lost], added: [...added] };
}

/** What the touched files still check, wherever in them it has moved. */
class Survivors {
  /** How many more times each assertion is made than before. */
  readonly #gain = new Map<string, number>();
  readonly #helpers = new Set<string>();
  readonly #tables: string;
  readonly hasAsManyAssertions: boolean;

  constructor(before: TestOutline[], after: TestOutline[], fresh: OutlinedTest[]) {
    const [old = [], now = []] = [before, after].map((files) =>
      files.flatMap(testsOf).flatMap((test) => (test.marks.length === 0 ? assertionsIn(test) : [])),
    );
    for (const { text } of old) this.#gain.set(text, (this.#gain.get(text) ?? 0) - 1);
    for (const { text } of now) this.#gain.set(text, (this.#gain.get(text) ?? 0) + 1);
    this.hasAsManyAssertions = exact(now) >= exact(old);
    for (const { code } of after)
      for (const [, name, arrow] of code.matchAll(/\b(?:def|function|func|fn|fun|void) (\w+)|\b(\w+) = (?:async )?\(/g))
        this.#helpers.add(name ?? arrow ?? "");
    const tabled = new Set(fresh.filter(({ isParametrised }) => isParametrised).map(({ path }) => path));
    this.#tables = squeezed(after.map(({ path, plain }) => (tabled.has(path) ? plain : "")).join(""));
  }

  /** Its assertions are now made by another test, or its values are now rows of a table. */
  keep(test: OutlinedTest): boolean {
    const assertions = assertionsIn(test);
    if (assertions.length > 0 && assertions.every(({ text }) => (this.#gain.get(text) ?? -1) >= 0)) return true;
    const values = test.fingerprint.match(/"[^"]*"|\b\d+\b/g) ?? [];
    return this.#tables !== "" && values.length > 0 && values.every((value) => this.#tables.includes(value));
  }

  /** It calls a helper that it did not, where its assertions may now be. */
  delegates(old: OutlinedTest, now: OutlinedTest): boolean {
    const calls = now.code.match(/\b\w+(?=\()/g) ?? [];
    const isDelegating = calls.some((name) => this.#helpers.has(name) && name !== now.name && !old.code.includes(name));
    return isDelegating || (now.isParametrised && !old.isParametrised);
  }
}

function exact(assertions: { isVague: boolean }[]): number {
  return assertions.filter(({ isVague }) => !isVague).length;
}

function checksSomething(test: OutlinedTest): boolean {
  return assertionsIn(test).length > 0 || (test.fingerprint.length > 60 && !/assert|expect/i.test(test.code));
}

function weakeningOf(old: OutlinedTest, now: OutlinedTest, survivors: Survivors): string | undefined {
  const mark = gained(old.marks, now.marks);
  if (mark) return ONLY.test(mark) ? focusOf(now) : `${subject(now)} is newly marked "${brief(mark)}".`;
  const way = gained(escapesIn(old), escapesIn(now));
  if (way) return `${subject(now)} now ${way}.`;
  const [had, has] = [assertionsIn(old), assertionsIn(now)];
  const isEmptied = had.length > 0 && has.length === 0;
  const isLoosened = isEmptied || (exact(has) < exact(had) && !survivors.hasAsManyAssertions);
  if (!isLoosened || survivors.delegates(old, now) || survivors.keep(old)) return undefined;
  return `${subject(now)} has fewer exact assertions that can fail: ${exact(has)} where it had ${exact(had)}.`;
}

/** A reworded mark is no gain, unless it turns a skip into a focus. */
function gained(before: string[], after: string[]): string | undefined {
  const isNew = (mark: string) => !before.includes(mark);
  if (after.length > before.length) return after.find(isNew) ?? after[0];
  return after.find((mark) => isNew(mark) && (ONLY.test(mark) || mark.startsWith("//")));
}

function lossOf(test: OutlinedTest, remaining: Set<string>): string {
  return remaining.has(test.path)
    ? `${subject(test)} is gone, or no longer runs.`
    : `${subject(test)} is gone: the file is deleted, or no longer named as a test.`;
}

function focusOf(test: OutlinedTest): string {
  return `${subject(test)} is marked as the only one to run.`;
}

function subject({ name, path }: OutlinedTest): string {
  return name === WHOLE_FILE ? `The test ${brief(path)}` : `The test "${brief(name, 80)}" in ${brief(path)}`;
}
