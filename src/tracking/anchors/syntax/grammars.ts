import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** The parser, with the grammars that are not listed below. */
export const RUNTIME = "@vscode/tree-sitter-wasm";

/**
 * The folders of the grammars that the build copies into the package. Their own packages have install scripts and
 * native code, ten times their size, which users should not have to take.
 */
export const COPIED_GRAMMARS: Record<string, string> = {
  dart: "@repomix/tree-sitter-wasms/out",
  elixir: "tree-sitter-elixir",
  hcl: "@tree-sitter-grammars/tree-sitter-hcl",
  json: "tree-sitter-json",
  kotlin: "@tree-sitter-grammars/tree-sitter-kotlin",
  lua: "@tree-sitter-grammars/tree-sitter-lua",
  scala: "tree-sitter-scala",
  swift: "@repomix/tree-sitter-wasms/out",
  yaml: "@tree-sitter-grammars/tree-sitter-yaml",
};

/** The copy beside the built code or else, as when run from source, the file in its package. */
export function grammarFile(grammar: string): string {
  const copy = join(import.meta.dirname, "grammars", `${grammar}.wasm`);
  if (existsSync(copy)) return copy;
  const folder = COPIED_GRAMMARS[grammar] ?? `${RUNTIME}/wasm`;
  return createRequire(import.meta.filename).resolve(`${folder}/tree-sitter-${grammar}.wasm`);
}
