import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A package of built grammars does not say whose they are. */
const GRAMMAR_CREDITS = `== The Swift and Dart grammars ==

They are built from https://github.com/alex-pinkus/tree-sitter-swift and https://github.com/UserNobody14/tree-sitter-dart,
and are under the licences given there.
`;

/** The licence of every package that one of these paths is in. */
export function licenceNotices(inputs: string[]): string {
  const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...[...new Set(folders)].sort().map(notice), GRAMMAR_CREDITS].join("\n\n");
}

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `== ${name} ${version} (${license}) ==\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
}
