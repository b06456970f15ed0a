import type { ParsedNode } from "yaml";
import type { Anchor } from "../../model/anchor.ts";
import { messageOf } from "../../model/errors.ts";
import { checkTitle } from "../../model/limits.ts";
import { defaultContent, type Source, type TaskContent } from "../../model/task.ts";
import { foldWord, parseKind, parsePriority } from "../../model/vocabulary.ts";
import { type FrontMatter, faultAt, findFrontMatter, parseYamlMap, withNewlines } from "./front-matter.ts";
import { yaml } from "./lazy-yaml.ts";

export type FileKey = Exclude<keyof TaskContent, "description" | "fields">;

/** Each gets its scalars as they were typed, so that the title 1.10 and the label 007 do not become numbers. */
const READERS: { [Key in FileKey]: (value: unknown) => TaskContent[Key] } = {
  title: (value) => checkTitle(single(value)),
  kind: (value) => parseKind(single(value)),
  priority: (value) => parsePriority(single(value)),
  parent: single,
  dependsOn: list,
  labels: list,
  anchors: (value) => [value].flat().map(toAnchor),
  source: toSource,
  createdAt: (value) => toTime(single(value)),
};

export const FILE_KEYS = Object.keys(READERS) as FileKey[];

const KEYS_BY_FOLD = new Map(FILE_KEYS.map((key) => [foldWord(key), key]));

/** The key that this spelling stands for, if Coppice gives it a meaning. */
export function fileKey(spelling: string): FileKey | undefined {
  return KEYS_BY_FOLD.get(foldWord(spelling));
}

export function emptyContent(title: string, createdAt: number): TaskContent {
  return { title, ...defaultContent(), source: null, createdAt };
}

/** Reads a task file, or throws with its name and line. `firstSeen` stands in for a missing `createdAt`. */
export function readTaskFile(saved: string, name: string, firstSeen: number): TaskContent {
  const text = withNewlines(saved);
  const frontMatter = findFrontMatter(text, name);
  const content = { ...emptyContent("", firstSeen), ...(frontMatter && readKeys(text, name, frontMatter)) };
  const bodyStart = frontMatter?.bodyStart ?? 0;
  const body = text.slice(bodyStart).replace(/^\uFEFF/, "");
  if (content.title) return { ...content, description: tidyDescription(body) };

  const [titleLine, title = ""] = TITLE_LINE.exec(body) ?? [""];
  try {
    if (/^<{7} /.test(title)) throw new Error("a merge conflict is unresolved");
    return { ...content, title: checkTitle(title), description: tidyDescription(body.slice(titleLine.length)) };
  } catch (error) {
    throw faultAt(name, text, bodyStart, messageOf(error));
  }
}

/** With no `title` key, the first line is the title, whether or not it is a heading. */
export const TITLE_LINE = /^\s*(?:#+[ \t]+)?(.*)(?:\r?\n=+[ \t]*$)?/m;

export function tidyDescription(text: string): string {
  return withNewlines(text)
    .replace(/\r+\n/g, "\n")
    .replace(/^\s*\n/, "")
    .replace(/^\uFEFF+/, "")
    .trimEnd();
}

/** What is amiss in a readable file, whose task is usable all the same. */
export function fileWarning(text: string, name: string): string | null {
  return conflictWarning(text, name) ?? idleKeyWarning(text, name);
}

/** Keys that people write to hold a task back. Ignored in silence, they would let an agent start on it. */
const IDLE_KEYS: [RegExp, string][] = [
  [
    /^status *:(?![ "']*(?:open|to[ _-]?do)?[ "']*$)/im,
    'a status in the file has no effect. Remove it, and use a command such as "coppice done"',
  ],
  [
    /^(?:after|deps|depends|dependencies|blocked[ _-]?by) *:(?! *\[ *\])/im,
    "this key has no effect. Call it dependsOn",
  ],
];

function idleKeyWarning(text: string, name: string): string | null {
  const { start = 0, end = 0 } = findFrontMatter(text, name) ?? {};
  for (const [pattern, advice] of IDLE_KEYS) {
    const at = text.slice(start, end).search(pattern);
    if (at >= 0) return faultAt(name, text, start + at, advice).message;
  }
  return null;
}

/** Fenced code may show markers. */
function conflictWarning(text: string, name: string): string | null {
  if (!text.includes("<<<<<<< ")) return null;
  const unfenced = text.replace(/^(```|~~~)[\s\S]*?^\1/gm, (code) => code.replace(/./g, " "));
  const marker = unfenced.search(/^<{7} /m);
  return marker < 0 ? null : faultAt(name, text, marker, "a merge conflict is unresolved").message;
}

function readKeys(text: string, name: string, frontMatter: FrontMatter): Partial<TaskContent> {
  const { document, items } = parseYamlMap(text, name, frontMatter);
  const known = new Map<FileKey, unknown>();
  const fields: [string, unknown][] = [];
  for (const { key: keyNode, value } of items) {
    const key = fileKey(String(keyNode));
    try {
      const data = value?.toJS(document) ?? null;
      if (!key) fields.push([String(keyNode), asJson(data)]);
      else if (known.has(key)) throw new Error("it is given twice");
      else if (value && data !== null && data !== "") {
        const typed = key === "title" ? wholeTitle(value, text.slice(frontMatter.start)) : undefined;
        known.set(key, READERS[key](typed ?? asTyped(value, data)));
      }
    } catch (error) {
      throw faultAt(name, text, frontMatter.start + keyNode.range[0], `${keyNode}: ${messageOf(error)}`);
    }
  }
  return { ...Object.fromEntries(known), fields: Object.fromEntries(fields) };
}

/** To YAML, `Fix crash #12` ends at the `#`. Nobody who types that means a comment. */
function wholeTitle(node: ParsedNode, source: string): string | undefined {
  if (!yaml().isScalar(node) || node.type !== "PLAIN") return undefined;
  const rest = /^[ \t]+#\S.*/.exec(source.slice(node.range[1]));
  return rest ? node.source + rest[0] : undefined;
}

export function asTyped(node: unknown, data?: unknown): unknown {
  const { isScalar, isSeq, isMap } = yaml();
  if (isScalar(node)) return node.value === null ? null : node.source;
  if (isSeq(node)) return node.items.map((item) => asTyped(item));
  if (isMap(node)) return Object.fromEntries(node.items.map(({ key, value }) => [String(key), asTyped(value)]));
  return data;
}

/** An alias can make a YAML value contain itself, and no index or export could hold that. */
function asJson(value: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(value));
  } catch {
    throw new Error("a value cannot contain itself");
  }
}

function single(value: unknown): string {
  if (typeof value === "string") return value.trim();
  throw new Error("expected one value; put it in quotes");
}

function list(value: unknown): string[] {
  const items = Array.isArray(value) ? value.filter((item) => item !== null) : single(value).split(",");
  return [...new Set(items.map(single).filter(Boolean))];
}

function toAnchor(value: unknown): Anchor {
  if (typeof value === "string") {
    const [path = "", symbol] = value.trim().split(/#(.+)/);
    return symbol ? { path, symbol } : { path };
  }
  const { span, ...rest } = stringsOf(value, "path", "span");
  if (span === undefined) return rest as unknown as Anchor;
  const offsets = [span].flat().map(Number);
  if (offsets.length !== 2 || !offsets.every(Number.isInteger)) throw new Error("a span is two byte offsets");
  return { ...rest, span: offsets } as unknown as Anchor;
}

function toSource(value: unknown): Source {
  return stringsOf(value, "format") as unknown as Source;
}

/** A map that has the `required` key, and whose values are text, except perhaps one. */
function stringsOf(value: unknown, required: string, except?: string): Record<string, unknown> {
  const entries = Object.entries(value ?? {}).filter(([, item]) => item !== null);
  if (!entries.some(([key]) => key === required)) throw new Error(`expected { ${required}: … }`);
  return Object.fromEntries(entries.map(([key, item]) => [key, key === except ? item : single(item)]));
}

/** Only ISO dates: 01/02/2026 could be either of two days. One with no zone is in UTC on every machine. */
export function toTime(text: string): number {
  const iso = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*) ?(Z|[+-][\d:]+)?)?$/i.exec(text);
  const time = iso ? Date.parse(`${iso[1]}T${iso[2] ?? "00:00"}${iso[3] ?? "Z"}`) : Number.NaN;
  // `Date.parse` would take 30 February for a day in March.
  if (Number.isNaN(time) || !new Date(`${iso?.[1]}`).toISOString().startsWith(`${iso?.[1]}`))
    throw new Error(`"${text}" is not a date such as 2026-12-01T09:30:00Z`);
  return time;
}
