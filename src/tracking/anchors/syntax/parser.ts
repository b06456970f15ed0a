import { createRequire } from "node:module";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import type { Range } from "../source.ts";
import { grammarFile, RUNTIME } from "./grammars.ts";
import type { Language } from "./languages.ts";

export type SyntaxNode = TreeSitter.Node;

const load = createRequire(import.meta.filename);
const parsers = new Map<string, Promise<TreeSitter.Parser>>();
let started: Promise<void> | undefined;
let quickStart = false;

/**
 * Stops V8 from optimising the parsers, which takes longer than parsing a few files and holds up the exit.
 * It applies to all WebAssembly in the process, so only a host that owns its process may ask.
 */
export function preferQuickStart(): void {
  quickStart = true;
}

/** The tree lives outside the garbage collector's reach, so no node may outlast `read`. */
export async function parse<T>(
  { grammar }: Language,
  text: string,
  read: (root: SyntaxNode) => T,
  part?: Range,
): Promise<T> {
  const parser = parsers.get(grammar) ?? newParser(grammar);
  parsers.set(grammar, parser);
  // Only offsets are read from nodes, so rows and columns may be anything.
  const [startPosition, endPosition] = [
    { row: 0, column: 0 },
    { row: text.length, column: 0 },
  ];
  const includedRanges = part && [{ startIndex: part.start, endIndex: part.end, startPosition, endPosition }];
  const tree = (await parser).parse(text, null, { includedRanges });
  if (!tree) throw new Error(`The ${grammar} parser gave no tree`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

async function newParser(grammar: string): Promise<TreeSitter.Parser> {
  const { Parser, Language }: typeof TreeSitter = load(RUNTIME);
  if (quickStart && !started) load("node:v8").setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  started ??= Parser.init();
  await started;
  return new Parser().setLanguage(await Language.load(grammarFile(grammar)));
}
