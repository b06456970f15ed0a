import { LIMITS } from "../../../model/limits.ts";
import { type CodeFile, type CodePlace, holds, type Range, textOf, wholeOf } from "../source.ts";
import { rangeOf, type SymbolDefinition } from "./definitions.ts";
import { readerFor } from "./dialects.ts";
import { isLabel, isProgram, type Language, languageIn, type SymbolKind } from "./languages.ts";
import { parse, type SyntaxNode } from "./parser.ts";
import { withLostFunctions } from "./recovery.ts";
import { titledCall } from "./titled-calls.ts";

export interface CodeSymbol extends CodePlace, Omit<SymbolDefinition, "range"> {
  /** Qualified, such as `Login.authenticate`, where `name` is `authenticate`. */
  symbol: string;
  /** The symbol that it lies in. */
  parent?: CodeSymbol;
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
  /** What the parser could not read: an edit that is half done, or good code that its grammar lacks. */
  faults: Range[];
}

const COMMENTS = ["comment", "line_comment", "block_comment", "multiline_comment", "documentation_comment"];
const SHORT_CIRCUITS = ["&&", "||", "??", "and", "or"];
/** A line that starts in the first column, after a blank one. */
const BLOCK_START = /(?<=\n\n)(?=[^\s})\]])/;
const SCRIPT_TAG = /(?<=^[ \t]*<script\b(?:"[^"]*"|'[^']*'|[^>"']){0,1000}>)[\s\S]*?(?=<\/script>)/gm;
const outlines = new WeakMap<CodeFile, Promise<CodeOutline>>();

export function canParse(source: CodeFile): boolean {
  return languageIn(source) !== undefined && source.bytes.length <= LIMITS.parsedSourceBytes;
}

/** Empty for a file that is not parsed. */
export function outlineOf(source: CodeFile): Promise<CodeOutline> {
  const outline = outlines.get(source) ?? newOutline(source);
  outlines.set(source, outline);
  return outline;
}

/** The parts of a file in which a symbol could be missing from its outline. */
export async function unreadIn(source: CodeFile): Promise<CodePlace[]> {
  return canParse(source) ? (await outlineOf(source)).faults.map((fault) => ({ source, ...fault })) : [wholeOf(source)];
}

export function isCallable({ kind }: { kind: SymbolKind }): boolean {
  return kind === "function" || kind === "method";
}

/** The innermost symbol that holds all of a place, white space and a last comma aside. */
export async function symbolAround({ source, start, end }: CodePlace): Promise<CodeSymbol | undefined> {
  const text = source.text.slice(start, end);
  const trimmed = { start: end - text.trimStart().length, end: start + text.trimEnd().replace(/[,;]$/, "").length };
  return (await outlineOf(source)).symbols.findLast((symbol) => holds(symbol, trimmed));
}

/** The place, named after the symbol that it lies in. */
export async function withSymbol(place: CodePlace): Promise<CodePlace> {
  return { ...place, symbol: (await symbolAround(place))?.symbol };
}

async function newOutline(source: CodeFile): Promise<CodeOutline> {
  const language = languageIn(source);
  if (!language || !canParse(source)) return joined([]);
  if (language.grammar === "markdown") {
    return { ...joined([]), symbols: (await import("./sections.ts")).sectionsOf(source) };
  }
  if (!language.inScriptTags) {
    const outline = await parseOutline(source, language);
    if (outline.faults.length === 0 || !isProgram(language)) return outline;
    return { ...outline, symbols: withLostFunctions(source, language, outline) };
  }
  const scripts = [...source.text.matchAll(SCRIPT_TAG)].map(({ 0: text, index }) => ({
    start: index,
    end: index + text.length,
  }));
  return parseParts(source, language, scripts);
}

async function parseParts(source: CodeFile, language: Language, parts: Range[]): Promise<CodeOutline> {
  const read: CodeOutline[] = [];
  for (const part of parts)
    read.push(await parse(language, source.text, (root) => readOutline(root, language, source), part));
  return joined(read);
}

function joined(parts: CodeOutline[]): CodeOutline {
  return {
    symbols: parts.flatMap(({ symbols }) => symbols),
    comments: parts.flatMap(({ comments }) => comments),
    branches: parts.flatMap(({ branches }) => branches),
    faults: parts.flatMap(({ faults }) => faults),
  };
}

/** One error can derail the parser for the rest of a file. Parsing each top-level block alone confines it. */
async function parseOutline(source: CodeFile, language: Language): Promise<CodeOutline> {
  const { whole, derailed } = await parse(language, source.text, (root) => ({
    whole: readOutline(root, language, source),
    derailed: root.hasError && root.descendantsOfType("ERROR").some((error) => BLOCK_START.test(error?.text ?? "")),
  }));
  const runsOn = whole.symbols.some((each) => each.broken && isCallable(each) && BLOCK_START.test(textOf(each)));
  if (!isProgram(language) || (!derailed && !runsOn)) return whole;
  let end = 0;
  const blocks = source.text.split(BLOCK_START).map(({ length }) => {
    end += length;
    return { start: end - length, end };
  });
  const apart = await parseParts(source, language, blocks);
  // Statements that are cut off from their function pass for variables.
  const sound = ({ symbols }: CodeOutline) =>
    symbols.filter(({ broken, kind }) => !broken && kind !== "variable").length;
  return sound(apart) > sound(whole) ? { ...apart, comments: whole.comments } : whole;
}

function readOutline(root: SyntaxNode, language: Language, source: CodeFile): CodeOutline {
  const kinds = new Map(
    Object.entries(language.symbols).flatMap(([kind, types]) =>
      types.split(" ").map((type) => [type, kind as SymbolKind]),
    ),
  );
  const [wrappers = [], calls = [], branches = []] = [language.wrappers, language.calls, language.branches].map(
    (types) => types?.split(" "),
  );
  const readDefinition = readerFor(language);
  const outline = { ...joined([]), faults: faultsIn(root) };
  const scopes: CodeSymbol[] = [];
  let namelessUntil = 0;

  for (const node of root.descendantsOfType([...kinds.keys(), ...COMMENTS, ...SHORT_CIRCUITS, ...calls, ...branches])) {
    if (!node) continue;
    const { type, startIndex } = node;
    const [kind, isCall] = [kinds.get(type), calls.includes(type)];
    if (COMMENTS.includes(type)) outline.comments.push(rangeOf(node));
    else if (!kind && !isCall && isDecision(node)) outline.branches.push(startIndex);
    if (startIndex < namelessUntil || (!isCall && (!kind || !node.isNamed))) continue;

    while ((scopes.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= startIndex) scopes.pop();
    const parent = scopes.at(-1);
    const titled = isCall && parent?.start !== startIndex ? titledCall(node, source.text) : undefined;
    const found = titled ?? (kind && readDefinition(node, kind, scopes.some(isCallable)));
    if (found?.kind === "key" && found.name === "") namelessUntil = node.endIndex;
    if (!found?.name) continue;
    const { range = extentOf(node, wrappers), ...definition } = found;
    const labelled = isLabel(definition.kind);
    // Code is named by the code around it, and a test by the tests around it.
    const scope = scopes.findLast((each) => labelled || !isLabel(each.kind));
    const symbol: CodeSymbol = {
      ...definition,
      ...range,
      source,
      parent,
      kind: definition.kind === "function" && scope && hasMethods(scope) ? "method" : definition.kind,
      name: labelled ? definition.name : definition.name.replace(/^.*\.(?=.)/, ""),
      symbol: scope ? `${scope.symbol}.${definition.name}` : definition.name,
      comment: commentBefore(range.start, outline.comments, source.text),
      broken: outline.faults.length > 0 && (node.hasError || outline.faults.some((fault) => holds(range, fault))),
    };
    outline.symbols.push(symbol);
    scopes.push(symbol);
  }
  return outline;
}

/** A token that is merely missing has no node of its own to find, so it counts as the innermost node that lacks it. */
function faultsIn(root: SyntaxNode): Range[] {
  const faults: Range[] = [];
  for (let pending = root.hasError ? [root] : [], node = pending.pop(); node; node = pending.pop()) {
    const faulty = node.type === "ERROR" ? [] : node.children.flatMap((child) => (child?.hasError ? child : []));
    if (faulty.length === 0) faults.push(rangeOf(node));
    for (const child of faulty) pending.push(child);
  }
  return faults;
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
