import { createRequire } from "node:module";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import type { Language } from "./languages.ts";

export type SyntaxNode = TreeSitter.Node;

const PACKAGE = "@vscode/tree-sitter-wasm";
const load = createRequire(import.meta.filename);
const parsers = new Map<string, Promise<TreeSitter.Parser>>();
let started: Promise<void> | undefined;

/** The tree lives outside the garbage collector's reach, so no node may outlast `read`. */
export async function parse<T>({ grammar }: Language, text: string, read: (root: SyntaxNode) => T): Promise<T> {
  const parser = parsers.get(grammar) ?? newParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`The ${grammar} parser gave no tree`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

async function newParser(grammar: string): Promise<TreeSitter.Parser> {
  const { Parser, Language }: typeof TreeSitter = load(PACKAGE);
  started ??= Parser.init();
  await started;
  return new Parser().setLanguage(await Language.load(load.resolve(`${PACKAGE}/wasm/tree-sitter-${grammar}.wasm`)));
}
