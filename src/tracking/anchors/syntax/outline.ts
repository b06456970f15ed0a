import { LIMITS } from "../../../model/limits.ts";
import { type CodeFile, type CodePlace, holds, type Range, textOf } from "../source.ts";
import { definitionOf, type SymbolDefinition } from "./definitions.ts";
import { type Language, languageOf, type SymbolKind } from "./languages.ts";
import { parse, type SyntaxNode } from "./parser.ts";

export interface CodeSymbol extends CodePlace, SymbolDefinition {
  /** Qualified, such as `Login.authenticate`, where `name` is `authenticate`. */
  symbol: string;
  /** The comment just above it. */
  comment: string;
  /** It holds a syntax error, so its end may be wrong. */
  broken: boolean;
}

export interface CodeOutline {
  /** In order of their starts, so a symbol comes before those it holds. */
  symbols: CodeSymbol[];
  comments: Range[];
  /** The offset of each decision, ascending. */
  branches: number[];
  /** Counts syntax errors. A grammar may find some in good code, so what tells is a rise. */
  faults: number;
}

const COMMENTS = ["comment", "line_comment", "block_comment"];
const SHORT_CIRCUITS = ["&&", "||", "??", "and", "or"];
/** A line that starts in the first column, after a blank one. */
const BLOCK_START = /(?<=\n\n)(?=[^\s})\]])/;
const outlines = new WeakMap<CodeFile, Promise<CodeOutline>>();

export function canParse({ path, bytes }: CodeFile): boolean {
  return languageOf(path) !== undefined && bytes.length <= LIMITS.parsedSourceBytes;
}

/** Empty for a file that is not parsed. */
export function outlineOf(source: CodeFile): Promise<CodeOutline> {
  const language = languageOf(source.path);
  if (!language || !canParse(source)) return Promise.resolve({ symbols: [], comments: [], branches: [], faults: 0 });
  const outline = outlines.get(source) ?? parseOutline(source, language);
  outlines.set(source, outline);
  return outline;
}

export function isCallable({ kind }: { kind: SymbolKind }): boolean {
  return kind === "function" || kind === "method";
}

/** The innermost symbol that holds all of a place, white space aside. */
export async function symbolAround({ source, start, end }: CodePlace): Promise<CodeSymbol | undefined> {
  const text = source.text.slice(start, end);
  const trimmed = { start: end - text.trimStart().length, end: start + text.trimEnd().length };
  return (await outlineOf(source)).symbols.findLast((symbol) => holds(symbol, trimmed));
}

/** One error can derail the parser for the rest of a file. Parsing each top-level block alone confines it. */
async function parseOutline(source: CodeFile, language: Language): Promise<CodeOutline> {
  const read = (root: SyntaxNode) => readOutline(root, language, source);
  const { whole, derailed } = await parse(language, source.text, (root) => ({
    whole: read(root),
    derailed: root.hasError && root.descendantsOfType("ERROR").some((error) => BLOCK_START.test(error?.text ?? "")),
  }));
  if (!derailed && !whole.symbols.some((each) => each.broken && isCallable(each) && BLOCK_START.test(textOf(each)))) {
    return whole;
  }
  const blocks: CodeOutline[] = [];
  let start = 0;
  for (const block of source.text.split(BLOCK_START)) {
    blocks.push(await parse(language, source.text, read, { start, end: start + block.length }));
    start += block.length;
  }
  const symbols = blocks.flatMap((block) => block.symbols);
  const sound = (found: CodeSymbol[]) => found.filter(({ broken }) => !broken).length;
  if (sound(symbols) <= sound(whole.symbols)) return whole;
  return { ...whole, symbols, branches: blocks.flatMap((block) => block.branches) };
}

function readOutline(root: SyntaxNode, language: Language, source: CodeFile): CodeOutline {
  const kinds = new Map(
    Object.entries(language.symbols).flatMap(([kind, types]) =>
      types.split(" ").map((type) => [type, kind as SymbolKind]),
    ),
  );
  const wrappers = language.wrappers?.split(" ") ?? [];
  const wanted = [...kinds.keys(), ...COMMENTS, ...SHORT_CIRCUITS, ...language.branches.split(" ")];
  const faults = root.hasError ? 1 + root.descendantsOfType("ERROR").length : 0;
  const outline: CodeOutline = { symbols: [], comments: [], branches: [], faults };
  const scopes: CodeSymbol[] = [];

  for (const node of root.descendantsOfType(wanted)) {
    if (!node) continue;
    const { type, startIndex } = node;
    const kind = kinds.get(type);
    if (COMMENTS.includes(type)) outline.comments.push({ start: startIndex, end: node.endIndex });
    else if (!kind && isDecision(node)) outline.branches.push(startIndex);
    if (!kind || !node.isNamed) continue;

    while ((scopes.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= startIndex) scopes.pop();
    const definition = definitionOf(node, kind, scopes.some(isCallable));
    if (!definition) continue;
    const scope = scopes.at(-1);
    const range = extentOf(node, wrappers);
    const symbol: CodeSymbol = {
      ...definition,
      ...range,
      source,
      kind: definition.kind === "function" && scope && hasMethods(scope) ? "method" : definition.kind,
      name: definition.name.replace(/^.*\.(?=.)/, ""),
      symbol: scope ? `${scope.symbol}.${definition.name}` : definition.name,
      comment: commentBefore(range.start, outline.comments, source.text),
      broken: faults > 0 && node.hasError,
    };
    outline.symbols.push(symbol);
    scopes.push(symbol);
  }
  return outline;
}

function hasMethods(scope: CodeSymbol): boolean {
  return !isCallable(scope) && scope.kind !== "module";
}

function isDecision(node: SyntaxNode): boolean {
  // `&&` is also a reference in C++, and `||` a closure in Rust. Ruby names both a statement and its keyword `if`.
  if (SHORT_CIRCUITS.includes(node.type)) return /^(binary|boolean|list)/.test(node.parent?.type ?? "");
  return node.isNamed || node.type === "case";
}

/** With its `export`, decorators and attributes. */
function extentOf(node: SyntaxNode, wrappers: string[]): Range {
  let outer = node;
  for (let parent = wrappers.length > 0 && outer.parent; parent && wrappers.includes(parent.type); ) {
    if (parent.namedChildren.filter((child) => child?.type === outer.type).length > 1) break;
    outer = parent;
    parent = outer.parent;
  }
  let first = outer;
  if (/^method_definition$|_item$/.test(node.type)) {
    for (let before = first.previousNamedSibling; before && /^(decorator|attribute_item)$/.test(before.type); ) {
      first = before;
      before = first.previousNamedSibling;
    }
  }
  return { start: first.startIndex, end: outer.endIndex };
}

function commentBefore(offset: number, comments: Range[], text: string): string {
  let start = offset;
  for (let index = comments.length - 1, comment = comments[index]; comment; comment = comments[--index]) {
    if (comment.start >= offset) continue;
    const touches = start - comment.end < 200 && /^.?\n?[ \t]*$/.test(text.slice(comment.end - 1, start));
    if (!touches || text.slice(text.lastIndexOf("\n", comment.start) + 1, comment.start).trim() !== "") break;
    start = comment.start;
  }
  return text.slice(start, offset).trim();
}
