import type * as Yaml from "yaml";
import { CoppiceError } from "../../model/errors.ts";
import { yaml } from "./lazy-yaml.ts";

export interface FrontMatter {
  /** Offsets of the YAML between the fences, and of the body after them. */
  start: number;
  end: number;
  bodyStart: number;
}

export type YamlMap = Yaml.YAMLMap.Parsed<Yaml.ParsedNode, Yaml.ParsedNode | null>;

/** Takes a carriage return on its own as the end of a line. Offsets stay the same. */
export function withNewlines(text: string): string {
  return text.replace(/\r+\n?/g, (end) => (end.endsWith("\n") ? end : "\n".repeat(end.length)));
}

export function findFrontMatter(text: string, name: string): FrontMatter | undefined {
  const opening = /^\s*---[ \t]*\r?\n/.exec(text);
  if (!opening) return undefined;
  const start = opening[0].length;
  const closing = /(?<=^|\n)---[ \t]*(\r?\n|$)/.exec(text.slice(start));
  if (!closing) throw faultAt(name, text, start - 1, 'the front matter has no closing "---" line');
  const end = start + closing.index;
  return { start, end, bodyStart: end + closing[0].length };
}

const LINE_START = /(?<=^|\n)[ \u00a0-]*(\w+:\u00a0*)?/g;

/** Parses `text[start, end)` as keys and values. The nodes' ranges count from `start`. */
export function parseYamlMap(
  text: string,
  name: string,
  { start, end } = { start: 0, end: text.length },
): { document: Yaml.Document; items: YamlMap["items"] } {
  // Text copied from a web page has no-break spaces where YAML needs plain ones.
  const source = withNewlines(text.slice(start, end)).replace(LINE_START, (gap) => gap.replaceAll("\u00a0", " "));
  const marker = source.search(/(?<=^|\n)(<{7}|={7}|>{7})(\s|$)/);
  if (marker >= 0) throw faultAt(name, text, start + marker, "a merge conflict is unresolved");

  const document = yaml().parseDocument(source, { prettyErrors: false, logLevel: "error" });
  const [error] = document.errors;
  if (error) {
    const hint = error.code === "BLOCK_AS_IMPLICIT_KEY" ? ' (put a value that holds ": " in quotes)' : "";
    throw faultAt(name, text, start + error.pos[0], `invalid YAML: ${error.message}${hint}`);
  }
  const { contents } = document;
  if (contents === null) return { document, items: [] };
  if (!yaml().isMap(contents)) throw faultAt(name, text, start, 'expected "key: value" lines');
  return { document, items: contents.items };
}

export function faultAt(name: string, text: string, offset: number, fault: string): CoppiceError {
  return new CoppiceError("invalid_input", `${name}:${text.slice(0, offset).split(/\r*\n|\r/).length}: ${fault}`);
}

const PLAIN = /^[\p{L}][\p{L}\p{N} _./()-]*(?<! )$/u;
const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;

/** A value as one line of YAML. JSON's quoting is valid YAML, so writing needs no library. */
export function inlineYaml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineYaml).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{ ${entries.map(([key, item]) => `${inlineYaml(key)}: ${inlineYaml(item)}`).join(", ")} }`;
  }
  if (typeof value === "string" && PLAIN.test(value) && !KEYWORD.test(value)) return value;
  return JSON.stringify(value) ?? "null";
}
