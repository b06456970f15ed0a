import { posix } from "node:path";

/** How a language spells its tests. Patterns apply to code whose comments and strings' contents are blanked. */
export interface TestDialect {
  /** Matches each comment (the first group) and each string. */
  literals: RegExp;
  /** The start of a test. Its name is the group `name`, or else the string or the first argument that follows. */
  test: RegExp;
  /** The start of a class or a `describe`, named likewise. */
  group?: RegExp;
  /** What closes a body: the head's parenthesis, the next pair of braces, or a line that is indented no further. */
  extent: "call" | "braces" | "indent";
  /** A second function of one name silently replaces the first. */
  shadows?: boolean;
  /** Keeps a test, a group or a file from running or from failing. */
  skip: RegExp;
  /** The same, for a whole file, where it is spelled in a comment. */
  fileSkip?: RegExp;
}

const either = (...patterns: RegExp[]) => patterns.map(({ source }) => source).join("|");
const literals = (comment: RegExp, ...strings: RegExp[]) =>
  new RegExp(`(${comment.source})|(?<!\\\\)(?:${either(...strings)})`, "g");

const SLASHES = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const HASH = /(?<![$\w{])#.*/;
const DOUBLE = /"(?:\\[\s\S]|[^"\\\n])*"/;
const SINGLE = /'(?:\\[\s\S]|[^'\\\n])*'/;
const CHARACTER = /'(?:\\[^\n][^'\n]{0,8}|[^'\\\n])'/;
const TRIPLE = /"""[\s\S]*?"""|'''[\s\S]*?'''/;
const C_LIKE = literals(SLASHES, TRIPLE, DOUBLE, CHARACTER);
const CLASS = /\b(?:class|struct)\s+(?<name>\w+)(?=[^;{}]{0,200}\{)/g;

const javascript: TestDialect = {
  literals: literals(
    SLASHES,
    DOUBLE,
    SINGLE,
    /`(?:\\[\s\S]|[^`\\])*`/,
    /\/(?<=[(,=:[!&|?] ?\/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}\//,
  ),
  test: /(?<![\w.$])(?:[xf]?(?:it|test|specify)|(?:t|Deno|QUnit|tap)\.test)(?!\.(?:describe|step|use|extend|before|after|set|slow|info))(?:\.\w+)*\s*[(`]/g,
  group: /(?<![\w.$])(?:test\.)?[xf]?(?:describe|context|suite)(?:\.\w+)*\s*[(`]/g,
  extent: "call",
  skip: /(?<![\w.])(?:x(?:it|test|specify|describe|context)|f(?:it|describe)|pending|skip)(?=\s*\(|\.each)|\b(?:it|test|describe|context|suite|this|t|ctx)(?:\.\w+)?\.(?:skip|skipIf|runIf|only|todo|fails|failing|fixme|fail(?=\(\)))\b|\b(?:process|Deno)\.exit\(\s*0?\s*\)|\b(?:skip|todo|only|fails)(?<="\s*,\s*\{[^{}]{0,80})\s*:(?!\s*false)/g,
};

const python: TestDialect = {
  literals: literals(/#.*/, TRIPLE, DOUBLE, SINGLE),
  test: /^[ \t]*(?:async )?def (?<name>test\w*)/gm,
  group: /^[ \t]*class (?<name>\w+)/gm,
  extent: "indent",
  shadows: true,
  skip: /\b(?:mark|pytest|unittest)\.(?:skip\w*|xfail|importorskip|expectedFailure|exit)\b|@(?:skip\w*|xfail|expectedFailure)|\b[sS]kipTest\b|\b__test__\s*=\s*False|\b(?:sys\.|os\._)exit\(\s*0?\s*\)/g,
};

const go: TestDialect = {
  literals: literals(SLASHES, DOUBLE, CHARACTER, /`[^`]*`/),
  test: /^func (?:\([^)]*\) )?(?!TestMain\b)(?<name>(?:Test|Fuzz|Example)(?![a-z])\w*)/gm,
  extent: "braces",
  skip: /\b\w+(?:\(\))?\.Skip(?:f|Now)?\(|\bos\.Exit\(0\)/g,
  fileSkip: /^\/\/go:build .*|^\/\/ \+build .*/gm,
};

const rust: TestDialect = {
  literals: literals(SLASHES, /\br#+"[\s\S]*?"#+|\br"[^"]*"/, /"(?:\\[\s\S]|[^"\\])*"/, CHARACTER),
  test: /#\[(?:\w+::)?(?:test|rstest|test_case|quickcheck)\b[^{};]{0,2000}?\bfn (?<name>\w+)/g,
  group: /\bmod (?<name>\w+)(?=\s*\{)/g,
  extent: "braces",
  skip: /#\[(?:ignore|should_panic)\b|#!?\[cfg\((?!test\))[^\]]*\]|#\[cfg_attr\([^\]]*\bignore\b|\bexit\(0\)/g,
};

const ruby: TestDialect = {
  literals: literals(HASH, TRIPLE, DOUBLE, SINGLE),
  test: /^[ \t]*(?:def (?<name>test_\w+)|[xf]?(?:it|specify|scenario|test|property)[ (]+(?=["'{]|do\b))/gm,
  group: /^[ \t]*(?:(?:class|defmodule) (?<name>[\w:.]+)|(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (])/gm,
  extent: "indent",
  shadows: true,
  skip: /^[ \t]*(?:[xf](?:it|specify|scenario|describe|context)|skip|pending|omit|exit!?(?=[ (]*0?\)?$))\b|[, ]:(?:skip|focus|pending)\b|\b(?:skip|focus|pending): /gm,
};

const java: TestDialect = {
  literals: C_LIKE,
  test: /@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b[\s\S]{0,2000}?\b(?:void|fun|def)\s+(?<name>`[^`\n]+`|\w+)/g,
  group: CLASS,
  extent: "braces",
  skip: /@(?:\w+\.)*(?:Disabled\w*|Ignore|Enabled\w+)\b|\bassume[A-Z]\w*\(|\benabled\s*=\s*false|\bexit\(0\)/g,
};

const csharp: TestDialect = {
  literals: C_LIKE,
  test: /\[(?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b[\s\S]{0,2000}?\b(?:void|Task)\s+(?<name>\w+)/g,
  group: CLASS,
  extent: "braces",
  skip: /\bSkip\s*=|[[,]\s*(?:Ignore|Explicit)\b|\bAssert\.(?:Ignore|Inconclusive|Pass|Skip)\b|#if false/g,
};

const php: TestDialect = {
  literals: literals(/\/\/.*|#(?!\[).*|\/\*[\s\S]*?(?:\*\/|$)/, DOUBLE, SINGLE),
  test: /(?:#\[Test\][^{};]{0,500}?function |\bfunction (?=test))(?<name>\w+)|^[ \t]*(?:it|test)\(/gm,
  group: CLASS,
  extent: "braces",
  skip: /\bmarkTest(?:Skipped|Incomplete)\b|->(?:skip|only|todo)\(|\bexit(?:\(0?\))?;/g,
};

const shell: TestDialect = {
  literals: literals(HASH, DOUBLE, /'[^'\n]*'/),
  test: /^[ \t]*(?:@test |(?:function )?(?<name>test\w+)(?=\s*[({]))/gm,
  extent: "braces",
  shadows: true,
  skip: /^[ \t]*(?:skip|startSkipping)\b|\bexit 0\b(?!\s*$(?![\s\S]))|^set \+e|\|\| *(?:true\b|:)/gm,
};

const cpp: TestDialect = {
  literals: C_LIKE,
  test: /^[ \t]*(?:(?:TYPED_|START_)?TEST(?:_F|_P|_CASE\w*)?|SCENARIO|BOOST_\w+_TEST_CASE)\s*\(|^(?:static )?(?:void|int) (?<name>test\w+)(?=\([^;{]*\{)/gm,
  extent: "braces",
  skip: /\bDISABLED_|\b(?:GTEST_SKIP|SKIP|TEST_IGNORE\w*)\(|^#\s*(?:if 0|define NDEBUG)\b|\bexit\(0\)/gm,
};

const swift: TestDialect = {
  literals: C_LIKE,
  test: /(?:@Test\b[^{}]{0,500}?\bfunc |(?<!private )\bfunc (?=test))(?<name>\w+)/g,
  group: CLASS,
  extent: "braces",
  skip: /\bXCTSkip\w*|\bXCTExpectFailure|\.disabled\(|\bwithKnownIssue|#if false/g,
};

const BY_EXTENSION: [RegExp, TestDialect][] = [
  [/^\.([cm]?[jt]sx?)$/, javascript],
  [/^\.py$/, python],
  [/^\.go$/, go],
  [/^\.rs$/, rust],
  [/^\.(rb|exs)$/, ruby],
  [/^\.(java|kt|groovy)$/, java],
  [/^\.cs$/, csharp],
  [/^\.php$/, php],
  [/^\.(sh|bash|bats)$/, shell],
  [/^\.(c|cc|cpp|cxx)$/, cpp],
  [/^\.swift$/, swift],
];

export function dialectOf(path: string): TestDialect | undefined {
  const extension = posix.extname(path);
  return BY_EXTENSION.find(([pattern]) => pattern.test(extension))?.[1];
}
