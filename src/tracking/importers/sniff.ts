import { basename } from "node:path";
import { foldWord } from "../../model/vocabulary.ts";
import { isGsdPlan } from "./checklist/gsd.ts";
import { isExportKey } from "./coppice.ts";
import { headerOf } from "./csv.ts";
import type { ImportPath } from "./files.ts";
import { FORMATS, type Format } from "./formats.ts";
import { englishColumn, SUMMARY } from "./jira-words.ts";
import { type Fields, isFields, parseJson } from "./json.ts";
import { plain } from "./plain.ts";
import { isStory, storiesKeyIn } from "./ralph.ts";
import { refusal } from "./remarks.ts";

const BEADS_KEYS = ["issue_type", "created_at", "updated_at", "dependencies"];
const JIRA_COLUMNS = ["issuekey", "issuetype", "issueid"];
const LINEAR_COLUMNS = ["team", "parentissue", "cyclenumber", "cyclename"];

/** The format of a file that holds a whole plan or backlog. */
export function formatOfFile(place: ImportPath, text: string): Format {
  if (text.trim() === "") throw refusal(`${place.name}:1`, "the file is empty, so nothing was imported.");
  const isJson = /^\s*(\[\s*)?\{/.test(text) || /\.(json|jsonl|ndjson)$/i.test(place.name);
  const format = isJson
    ? formatOfJson(place, text)
    : (formatOfTable(place, text) ?? formatOfMarkdown(place, plain(text)));
  if (format) return format;
  const advice = isJson ? ' With "--format coppice", any JSON whose items have an id and a title is read.' : "";
  throw refusal(
    `${place.name}:1`,
    `this file fits none of the formats: ${FORMATS.join(", ")}. If it is one, give --format.${advice}`,
  );
}

/** The tool that wrote a Markdown file, if it is one task of many. */
export function formatOfTaskFile(text: string): Format | undefined {
  const frontMatter = /^\s*---[ \t]*\n([\s\S]*?)(?:\n---|$)/.exec(text)?.[1] ?? "";
  const has = (key: string) => new RegExp(`^\\s*${key}\\s*:`, "im").test(frontMatter);
  if (has("id") && has("status")) return has("title") ? "backlog" : "tk";
  return /^\s*#+\s+(\[TASK-|.*\n\s*(ROLE|PRIORITY|BLOCKED_BY|DEPENDS_ON) *:)/.test(text) ? "octopoid" : undefined;
}

function formatOfMarkdown({ name, absolute }: ImportPath, text: string): Format | undefined {
  if (/\.(csv|tsv|ya?ml|toml|xml)$/i.test(name)) return undefined;
  const single = formatOfTaskFile(text);
  if (single)
    throw refusal(`${name}:1`, `this is one task of a ${single} backlog. Import its folder, or give --format.`);
  if (isGsdPlan(text)) return "gsd";
  if (/^[ \t]*[-*+] ?\[.?\] +[*`[]*T\d{3}/im.test(text)) return "speckit";
  if (/[\\/]openspec[\\/]/i.test(absolute)) return "openspec";
  if (/[\\/]\.kiro[\\/]/i.test(absolute) || /^\s*- _Requirements: /m.test(text)) return "kiro";
  return /^## Tasks \/ Subtasks/im.test(text) ? "bmad" : "checklist";
}

function formatOfTable({ name }: ImportPath, text: string): Format | undefined {
  if (/\.(md|markdown)$/i.test(name)) return undefined;
  const has = (title: string, others: string[]) =>
    headerOf(text, title)?.columns.some((column) => others.includes(foldWord(englishColumn(column))));
  return has(SUMMARY, JIRA_COLUMNS) ? "jira" : has("Title", LINEAR_COLUMNS) ? "linear" : undefined;
}

/** By the first line of JSON Lines, or else by the whole. Where neither parses, the refusal names the line. */
function formatOfJson({ name, absolute }: ImportPath, text: string): Format | undefined {
  const isNamedForBeads = /^(issues|beads)\b.*\.jsonl$/i.test(basename(absolute));
  const [line = ""] = text.trim().split("\n", 1);
  const json = parsed(line) ?? parseJson(text, name);
  if (!Array.isArray(json) && isFields(json) && !("title" in json && "id" in json)) {
    if (storiesKeyIn(json) !== undefined) return "ralph";
    if ([json, ...Object.values(json)].some((part) => isFields(part) && Array.isArray(part.tasks))) return "taskmaster";
  }
  const row = [json].flat()[0];
  // Any reader will say that there are no tasks.
  if (row === undefined) return "coppice";
  return isFields(row) ? formatOfRow(row, isNamedForBeads) : undefined;
}

function formatOfRow(row: Fields, isNamedForBeads: boolean): Format | undefined {
  const keys = Object.keys(row);
  const has = (...names: string[]) => keys.some((key) => names.includes(foldWord(key)));
  if (isStory(row) || has("userstories")) return "ralph";
  if (
    has("title") &&
    (has("number") || /github.*\/issues\/\d+$|^I_/.test(`${row.url ?? row.id}`) || (has("body") && has("state")))
  )
    return "github";
  const isOurs = "id" in row && keys.every(isExportKey);
  const isPrefixed = typeof row.id === "string" && /^\w[\w-]*-[\w.]+$/.test(row.id);
  if (
    "_schema" in row ||
    "_type" in row ||
    (isPrefixed ? BEADS_KEYS.some((key) => key in row) : typeof row.id === "string" && "issue_type" in row)
  )
    return "beads";
  if (isNamedForBeads && "id" in row && !has("kind", "dependson")) return "beads";
  return isOurs || ("id" in row && "kind" in row && "dependsOn" in row) ? "coppice" : undefined;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
