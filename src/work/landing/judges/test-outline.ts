import { dialectOf, type TestDialect } from "./dialects.ts";
import { bracketEnds, endOfExpression, type SourceViews, squeezed, viewsOf } from "./source-text.ts";

export interface OutlinedTest extends SourceViews {
  path: string;
  name: string;
  /** The names of the classes or groups around it. */
  scope: string;
  /** What follows its name, without layout. */
  fingerprint: string;
  /** The skip marks on it, in it and on the groups around it. */
  marks: string[];
  /** It runs once for each row of some data. */
  isParametrised: boolean;
}

export interface TestOutline extends SourceViews {
  path: string;
  /** Those that a runner would find. A script that defines none is one test itself. */
  tests: OutlinedTest[];
  /** Skip marks outside every test and group. */
  marks: string[];
}

interface CodeBlock {
  name: string;
  isFunction: boolean;
  /** Where its decorators start, its head starts, its name ends, and its body ends. */
  start: number;
  head: number;
  body: number;
  end: number;
}

export const WHOLE_FILE = "";
const MOST_BLOCKS = 5000;
const PARAMETRISED =
  /\.each\b|parametri[sz]e|Parameterized|\[(Theory|TestCase)|rstest|test_case|TEST_P|\b(for|forEach|foreach)\b/;
const RUNS_UNASKED = /^(pytestmark|__test__|TestMain|init|main|set_?up\w*|it|test|describe)$/i;
const NEVER = /\bif\s*\(?\s*(?:false|False|0)\s*[):{]/g;

export function outlineTests(path: string, text: string): TestOutline {
  const dialect = dialectOf(path) ?? (/^#!.*sh\b/.test(text) ? dialectOf("script.sh") : undefined);
  const views = dialect ? viewsOf(text, dialect) : { plain: text, code: "" };
  const { code, plain } = views;
  const ends = bracketEnds(code);
  const find = (pattern?: RegExp) => (dialect && pattern ? blocksOf(views, ends, pattern, dialect) : []);
  const groups = find(dialect?.group);
  const blocks = find(dialect?.test);

  const marksOf = new Map<CodeBlock | undefined, string[]>();
  const skipHelpers = new Set<string>();
  const skips = dialect ? [...code.matchAll(dialect.skip), ...code.matchAll(NEVER)].slice(0, MOST_BLOCKS) : [];
  for (const { 0: mark, index } of skips) {
    const holds = ({ start, end }: CodeBlock) => start <= index && index < end;
    const owner = blocks.findLast(holds) ?? groups.findLast(holds);
    const helper = owner ? undefined : helperAround(code, index);
    if (helper) skipHelpers.add(helper);
    else marksOf.set(owner, [...(marksOf.get(owner) ?? []), mark.trim().replace(/[(,]$/, "")]);
  }

  const tests = new Map<string, OutlinedTest>();
  // Tests that nest without end would each hold the rest of the file.
  let room = 4 * code.length;
  for (const block of blocks) {
    room -= block.end - block.start;
    if (room < 0) break;
    const around = groups.filter(({ head, end }) => head < block.head && block.head < end);
    if (path.endsWith(".py") && !isCollectedByPython(code, block, around)) continue;
    const scope = around.map(({ name }) => name).join(" > ");
    const fingerprint = squeezed(plain.slice(block.body, block.end));
    // A copy adds no distinct test, and a function of the same name replaces the first.
    tests.set(`${scope}\0${block.name}\0${dialect?.shadows && block.isFunction ? "" : fingerprint}`, {
      path,
      name: block.name,
      scope,
      fingerprint,
      plain: plain.slice(block.start, block.end),
      code: code.slice(block.start, block.end),
      marks: [block, ...around].flatMap((owner) => [
        ...(marksOf.get(owner) ?? []),
        ...wordsAmong(skipHelpers, code.slice(owner.start, owner === block ? owner.end : owner.body)),
      ]),
      isParametrised: PARAMETRISED.test(code.slice(block.start, block.end)) || /\$\{|#\{/.test(block.name),
    });
  }
  const marks = [...(marksOf.get(undefined) ?? []), ...((dialect?.fileSkip && text.match(dialect.fileSkip)) ?? [])];
  return { ...views, path, tests: [...tests.values()], marks };
}

/** A file that defines no tests, such as a script of assertions, taken as one. */
export function asOneTest({ path, plain, code }: TestOutline): OutlinedTest {
  const fingerprint = squeezed(plain);
  return { path, name: WHOLE_FILE, scope: "", fingerprint, plain, code, marks: [], isParametrised: false };
}

/** The name of the top-level function or constant that holds a skip. It marks only the tests that use it. */
function helperAround(code: string, index: number): string | undefined {
  const above = code.slice(Math.max(0, index - 2000), index + 1);
  const line = above.match(/^[^\s)\]}].*/gm)?.at(-1) ?? "";
  const [, called, assigned] =
    /^(?:async )?(?:def|func|function|fn) (\w+)|^(?:const |let |var )?(\w+) *=/.exec(line) ?? [];
  const name = called ?? assigned;
  return name && !RUNS_UNASKED.test(name) && !above.includes("autouse") ? name : undefined;
}

function wordsAmong(words: Set<string>, code: string): string[] {
  return words.size === 0 ? [] : [...new Set(code.match(/\w+/g))].filter((word) => words.has(word));
}

function blocksOf(views: SourceViews, ends: Map<number, number>, pattern: RegExp, dialect: TestDialect): CodeBlock[] {
  const { code, plain } = views;
  return [...code.matchAll(pattern)].slice(0, MOST_BLOCKS).flatMap((match) => {
    const head = match.index;
    let from = head + match[0].length;
    let end = 0;
    if (dialect.extent === "call") {
      // In `test.each(rows)("title", …)` the title is in the second call.
      const firstEnd = ends.get(from - 1) ?? code.indexOf('"', from) + 1;
      if (code[firstEnd] === "(") from = firstEnd + 1;
      end = ends.get(from - 1) ?? from;
      const isBareSkip = /\.(skip|fixme|fail)\b/.test(match[0]) && !/^\s*"·*"\s*,/.test(code.slice(from, from + 500));
      if (isBareSkip) return [];
    } else if (dialect.extent === "indent") end = endOfIndented(code, ends, head);
    else {
      const brace = code.indexOf("{", from);
      end = ends.get(brace) ?? from;
    }
    const named = match.groups?.name;
    const title = named ? "" : (/^\s*(?:"·*"|\w+(?:, *\w+(?=\)))?)/.exec(code.slice(from, from + 500))?.[0] ?? "");
    const body = from + title.length;
    const name = named ?? (plain.slice(from, body).replace(/^\s*["'`]?|["'`]$/g, "") || "(untitled)");
    return [{ name, isFunction: named !== undefined, start: startOfDecorators(code, head), head, body, end }];
  });
}

function endOfIndented(code: string, ends: Map<number, number>, head: number): number {
  const depth = code.slice(head, head + 200).search(/\S/);
  let at = head;
  for (;;) {
    at = endOfExpression(code, ends, at, "\n") + 1;
    const indent = code.slice(at, at + 200).search(/\S|\n/);
    if (at >= code.length || (indent >= 0 && indent <= depth && code[at + indent] !== "\n")) return at;
  }
}

/** Decorators and attributes may wrap, so this walks back over whole brackets. */
function startOfDecorators(code: string, head: number): number {
  let start = head;
  let depth = 0;
  let at = code.lastIndexOf("\n", head - 1) + 1;
  if (/^[\w\s@#[\]]*$/.test(code.slice(at, head))) start = at;
  while (at > 1 && head - at < 50_000) {
    const lineStart = code.lastIndexOf("\n", at - 2) + 1;
    const line = code.slice(lineStart, at).trim();
    depth += line.replace(/[^)\]]/g, "").length - line.replace(/[^([]/g, "").length;
    at = lineStart;
    if (line.endsWith(";") || (depth <= 0 && line !== "" && !/^(@(?!test )|#?\[)/.test(line))) break;
    if (depth <= 0 && line !== "") start = at;
  }
  return start;
}

function isCollectedByPython(code: string, test: CodeBlock, around: CodeBlock[]): boolean {
  const owner = around.at(-1);
  if (!owner) return !/\s/.test(code.charAt(test.head));
  return /^Test|Mixin|Base/.test(owner.name) || code[owner.body] === "(";
}
