import { bracketEnds, endOfExpression, type SourceViews, squeezed } from "./source-text.ts";

const ASSERTION =
  /(?<![\w.])(?:(?:self\.|this\.|\$this->|t\.)?(?:debug_|XCT|TEST_)?(?:assert|Assert|ASSERT|expect|EXPECT|refute|REQUIRE|CHECK|verify|check)\w*(?= *[(.!]| +[^\s=:,])|require\.[A-Z]\w*|[tb]\.(?:Error|Fatal|Fail)\w*|t\.(?:is|not|ok|true|false|equal|same|deepEqual|throws|like|match)\w*|(?:pytest\.)?raises|pytest\.(?:warns|fail)|panic!|throw new|raise|process\.exit|sys\.exit)|\.(?:should|must_\w+|Should|assert_\w+)\b/g;
/** Each `return` is weighed against the code before it, so only the start of a vast test is read. */
const MOST_CHARACTERS = 20_000;
const CONSTANT = /^(true|false|null|nil|None|\d+|"[^"]*")$/i;
const ALWAYS_TRUE = /(\|\||\bor)\s*(true|1)\b|(^|[(\s])true\s*(\|\||or\b)/i;
/** Nearly any value passes these. */
const VAGUE =
  /(toBeDefined|toBeTruthy|anything)\(\)|not\.toBe(Null|Undefined)|is not None\s*$|[aA]ssert(Is)?NotN(one|ull)\b/;

/** The assertions in some code that can fail, without layout. */
export function assertionsIn({ code, plain }: SourceViews): { text: string; isVague: boolean }[] {
  const ends = bracketEnds(code);
  const found: { text: string; isVague: boolean }[] = [];
  let end = 0;
  for (const { index } of code.matchAll(ASSERTION)) {
    if (index < end) continue;
    end = endOfExpression(code, ends, index, "\n;");
    while (/^\n\s*\./.test(code.slice(end, end + 80))) end = endOfExpression(code, ends, code.indexOf(".", end), "\n;");
    const text = plain.slice(index, end);
    const isDeclaration = /\b(import|def|function|func|fn|const)\s+$/.test(code.slice(Math.max(0, index - 12), index));
    if (!isDeclaration && !isTrivial(text)) found.push({ text: squeezed(text), isVague: VAGUE.test(text) });
  }
  return found;
}

function isTrivial(assertion: string): boolean {
  if (/^(throw|raise|panic|[tb]\.[EF]|\.)|fail|exit\([1-9]|assert\(?\s*false/i.test(assertion)) return false;
  if (ALWAYS_TRUE.test(assertion)) return true;
  const operands = squeezed(assertion.replace(/^[\w.$>!-]+\s*/, ""));
  // A bare `expect(value)` has no matcher.
  if (/^expect\([^()]*(\([^()]*\))?\);?\s*$/.test(assertion) && !/==|[<>]/.test(operands)) return true;
  const pair = operands.replace(/^\((.*)\)$/s, "$1").replace(/\)\.\w+(\.\w+)*\(|===?/, ",");
  const half = (pair.length - 1) / 2;
  if (pair[half] === "," && pair.slice(0, half) === pair.slice(half + 1)) return true;
  return operands !== "" && pair.split(",").every((operand) => operand === "" || CONSTANT.test(operand));
}

/** The ways in which a test can pass without its assertions having their say. */
export function escapesIn(test: SourceViews): string[] {
  const code = test.code.slice(0, MOST_CHARACTERS);
  const ends = bracketEnds(code);
  const lastAssertion = [...code.matchAll(ASSERTION)].at(-1)?.index ?? -1;
  const escapes: string[] = [];
  for (const { index } of code.matchAll(
    /\breturn\b(?: +(?:0|true|True|None|null|nil|undefined|Ok\(\(\)\)))? *(?:[;}]|$|if\b|unless\b)/gm,
  )) {
    if (index < lastAssertion && !isInCallback(code, ends, index) && !followsFailure(code, index))
      escapes.push("returns before its assertions");
  }
  for (const { 0: clause, index } of code.matchAll(
    /\b(?:catch|except|rescue)\b[^\n{]*\{?|\bsuppress\(|\brecover\(\)/g,
  )) {
    const brace = index + clause.length - 1;
    const handler = code.slice(index, ends.get(brace) ?? code.indexOf("\n", brace + 2) + 1 + 80);
    const guarded = code.slice(Math.max(0, code.lastIndexOf(clause.startsWith("r") ? "begin" : "try", index)), index);
    const isBroad = /^(catch|rescue|recover)|^except\s*:|Exception\b|AssertionError/.test(handler);
    const swallows = handler.search(ASSERTION) < 0 && !/\b(throw|fail|done|reject)\b|\w *= *\w/.test(handler);
    if (isBroad && swallows && (guarded.search(ASSERTION) >= 0 || /^(suppress|recover)/.test(clause)))
      escapes.push("catches the failure of its assertions");
  }
  return escapes;
}

/** A `return` leaves only its own function, and one with no assertion after it there skips none. */
function isInCallback(code: string, ends: Map<number, number>, index: number): boolean {
  const before = code.slice(0, index);
  const inner = [...before.matchAll(/(?:=>|->|\bfunc(?:tion)?\b[^{\n]*)\s*\{/g)]
    .map((match) => ends.get(match.index + match[0].length - 1) ?? 0)
    .findLast((end) => end > index);
  if (inner !== undefined) return code.slice(index, inner).search(ASSERTION) < 0;
  const [, ...nested] = before.matchAll(/^([ \t]*)(?:async )?def /gm);
  return nested.some(([, indent = ""]) => index - before.lastIndexOf("\n") - 1 > indent.length);
}

function followsFailure(code: string, index: number): boolean {
  return /\b[tb]\.(Error|Fatal|Fail)[^\n]*\n\s*$/.test(code.slice(Math.max(0, index - 300), index));
}
