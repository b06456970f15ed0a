import { type CodeFile, holds } from "../source.ts";
import { blockOpenedBy } from "./blocks.ts";
import type { Language } from "./languages.ts";
import type { CodeOutline, CodeSymbol } from "./outline.ts";

const PARAMETERS = String.raw`(?<parameters>\([^;{}]{0,600}?\))`;
const C_HEAD = new RegExp(String.raw`^(?<lead>(?:[\w:<>]+[ *&]+){1,8})(?<name>\w+)${PARAMETERS}\s*\{`, "gm");
const KEYWORD_HEAD = new RegExp(
  String.raw`(?<=^[ \t]*)(?<lead>(?:\w+ ){0,4}(?:func|fun|fn|function) )(?<name>\w+)${PARAMETERS}[^;{}\n]{0,200}\{`,
  "gm",
);

/**
 * Adds the functions that a parser passed over, by the look of their first lines and by their braces. No grammar reads
 * all valid code: macros and conditional compilation defeat them.
 */
export function withLostFunctions(source: CodeFile, { grammar }: Language, outline: CodeOutline): CodeSymbol[] {
  const { symbols: parsed, comments } = outline;
  const named = new Set(parsed.map(({ nameAt }) => nameAt));
  const lost: CodeSymbol[] = [];
  for (const { 0: head, index: start, groups = {} } of source.text.matchAll(
    grammar === "cpp" ? C_HEAD : KEYWORD_HEAD,
  )) {
    const { lead = "", name = "", parameters = "" } = groups;
    const nameAt = start + lead.length;
    if (named.has(nameAt) || /^(if|for|while|switch)$/.test(name)) continue;
    const around = parsed.filter((each) => holds(each, { start, end: nameAt }));
    // In a symbol that was read without fault, it can only be in a string.
    const isQuoted =
      around.some(({ broken }) => !broken) || comments.some((each) => holds(each, { start, end: nameAt }));
    const block = !isQuoted && blockOpenedBy(source, source.lineAt(start));
    if (!block) continue;
    const parent = around.findLast(({ kind }) => kind === "class" || kind === "module");
    lost.push({
      source,
      start,
      end: block.end,
      parent,
      kind: parent?.kind === "class" ? "method" : "function",
      name,
      symbol: parent ? `${parent.symbol}.${name}` : name,
      nameAt,
      bodyAt: start + head.length - 1,
      parameters,
      comment: "",
      broken: true,
    });
  }
  // A lost function's statements may have passed for variables.
  const kept = parsed.filter((each) => each.kind !== "variable" || !lost.some((symbol) => holds(symbol, each)));
  return [...kept, ...lost].sort((a, b) => a.start - b.start);
}
