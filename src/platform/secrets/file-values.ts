import { parseEnv } from "node:util";
import { parse as parseJson } from "jsonc-parser";
import { parseAllDocuments } from "yaml";
import { secretsInValue } from "../../model/secret-values.ts";

type Entry = [name: string, value: string];

/** A line of a .env, INI, TOML, properties or YAML file, even one that is commented out. */
const ASSIGNMENT = /^[ \t#;-]*(?:export +)?["']?(\w[\w.-]*)["']?[ \t]*[=:][ \t]*(.+)$/gm;
/** Wherever they are: a quoted value, an XML element, and a password in .netrc. */
const EMBEDDED = [
  /\b([\w.-]{1,80})["']?\s{0,9}(?:=>|[=:,])\s{0,9}(?:"([^"\n]*)"|'([^'\n]*)')/g,
  /<([\w.:-]+)>([^<]+)(?=<)/g,
  /(?:^[ \t]*|login \S+ )(password) (\S+)/gm,
];
const WORD = /[^\s"'=:,;<>&?@\\]{12,}/g;

/** What must not travel of a private file: all of it, and its values. Its format is not known, so each that fits is tried. */
export function secretsInFile(path: string, content: string): string[] {
  const text = content.replace(/\r\n?/g, "\n").trim();
  // A file of one word is a key, whatever it is called.
  const whole = [content, text].flatMap((each) => secretsInValue(/\s/.test(text) ? "" : "secret", each));
  if (text.includes("\0")) return whole;
  const entries = [...parsedEntries(path, text), ...assignments(text), ...embedded(text), ...keyLikeWords(text)];
  return [...whole, ...entries.flatMap(([name, value]) => secretsInValue(name, value))];
}

/** Only a parser undoes escapes and joins lines as the program that reads the file would. */
function parsedEntries(path: string, text: string): Entry[] {
  try {
    if (/^(\{|\[\s*[{"])/.test(text)) return leaves("", parseJson(text));
    if (!/\.ya?ml\b/i.test(path)) return leaves("", parseEnv(text));
    return parseAllDocuments(text, { schema: "failsafe", logLevel: "silent" }).flatMap((each) =>
      leaves("", each.toJS()),
    );
  } catch {
    // Its lines are read all the same.
    return [];
  }
}

function leaves(name: string, value: unknown): Entry[] {
  if (Array.isArray(value)) return value.flatMap((item) => leaves(name, item));
  if (typeof value !== "object" || value === null) return [[name, `${value}`]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(key, inner));
}

function assignments(text: string): Entry[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = "", value = ""]) =>
    /^["'[{]/.test(value) ? [] : [value, value.replace(/\s[#;].*|,$/, "")].map((each): Entry => [name, each]),
  );
}

function embedded(text: string): Entry[] {
  return EMBEDDED.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([, name = "", value, other]): Entry => [name, value ?? other ?? ""]),
  );
}

/** Such as one line of a key, or a field of .pgpass. A setting's name is none. */
function keyLikeWords(text: string): Entry[] {
  const words = text.replaceAll("\\n", "\n").match(WORD) ?? [];
  return words.filter((word) => /\d|.{40}/.test(word) && /[a-z]/.test(word)).map((word) => ["", word]);
}
