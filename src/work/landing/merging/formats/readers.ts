import { basename } from "node:path";
import { languageOf } from "../../../../tracking/anchors/syntax/languages.ts";
import { isTestFile } from "../../judges/naming.ts";
import type { Reader } from "../entries.ts";
import { codeReader } from "./code.ts";
import { isCollection } from "./data.ts";
import { jsonReader } from "./json.ts";
import { readGoModule, readPatterns, readRequirements } from "./line-lists.ts";
import { proseReader } from "./prose.ts";
import { tomlReader } from "./toml.ts";
import { yamlReader } from "./yaml.ts";

export interface Format {
  read: Reader;
  /** Text that people read may say a thing twice. Code and data may not. */
  isProse?: boolean;
}

/** By the file's path. The first that fits counts. */
const FORMATS: [RegExp, Format | undefined][] = [
  [/(^|\/)((\w+[-_])?(requirements|constraints)[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/, { read: readRequirements }],
  [/(^|\/)\.\w+ignore$/, { read: readPatterns, isProse: true }],
  [/(^|\/)go\.(mod|work)$/, { read: readGoModule }],
  [/(^|\/)(CMakeLists|robots)\.txt$/, undefined],
  [/\.(md|mdx|markdown)$/i, { read: proseReader("markdown"), isProse: true }],
  [/\.(rst|rest)$/i, { read: proseReader("rest"), isProse: true }],
  [
    /\.(txt|text)$|(^|\/)(change(log|s)|news|history|readme|todo|authors|contributors|thanks|release[-_]?notes)$/i,
    { read: proseReader("plain"), isProse: true },
  ],
  [/\.jsonc?$/i, { read: jsonReader(isCollection) }],
  [/\.ya?ml$/i, { read: yamlReader(isCollection) }],
  [/\.toml$|(^|\/)Pipfile$/i, { read: tomlReader(isCollection) }],
];

/** Anchors read more languages. These are the ones whose entries are known well enough to merge. */
const CODE = /\.([cm]?[jt]s|[jt]sx|pyi?|go|rs|java|[ch]|cc|hh|[ch]pp|[ch]xx|cs|rb|rake|php|sh|bash)$/i;

/** Undefined for a file that Coppice cannot read by entries. */
export function formatOf(path: string): Format | undefined {
  const known = FORMATS.find(([pattern]) => pattern.test(path));
  if (known) return known[1];
  const spelled = /^(Gemfile|Rakefile|.*\.gemspec)$/.test(basename(path)) ? `${path}.rb` : path;
  const language = CODE.test(spelled) ? languageOf(spelled) : undefined;
  return language && { read: codeReader(language, isTestFile(path)) };
}
