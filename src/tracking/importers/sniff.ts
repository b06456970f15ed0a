import { basename } from "node:path";
import type { ImportPath } from "./files.ts";
import type { Format } from "./formats.ts";
import { isFields } from "./json.ts";
import { refusal } from "./remarks.ts";

const BEADS_KEYS = ["issue_type", "created_at", "updated_at", "dependencies", "_schema", "_type"];
const EXPORT_KEYS = ["kind", "dependsOn", "createdAt"];

/** The format of a file that holds a whole plan or backlog. */
export function formatOfFile(place: ImportPath, text: string): Format {
  if (/^\s*(\[\s*)?\{/.test(text) || /\.(json|jsonl|ndjson)$/i.test(place.name)) return formatOfJson(place, text);
  const single = formatOfTaskFile(text);
  if (single)
    throw refusal(`${place.name}:1`, `this is one task of a ${single} backlog. Import its folder, or give --format.`);
  if (/^[ \t]*[-*+] ?\[.?\] +[*`[]*T\d{3}/im.test(text)) return "speckit";
  return /[\\/]openspec[\\/]/i.test(place.absolute) ? "openspec" : "checklist";
}

/** The tool that wrote a Markdown file, if it is one task of many. */
export function formatOfTaskFile(text: string): Format | undefined {
  const frontMatter = /^\s*---[ \t]*\n([\s\S]*?)(?:\n---|$)/.exec(text)?.[1] ?? "";
  const has = (key: string) => new RegExp(`^\\s*${key}\\s*:`, "im").test(frontMatter);
  if (has("id") && has("status")) return has("title") ? "backlog" : "tk";
  return /^\s*#+\s+(\[TASK-|.*\n\s*(ROLE|PRIORITY|BLOCKED_BY|DEPENDS_ON) *:)/.test(text) ? "octopoid" : undefined;
}

/** What does not parse goes to the likeliest reader, which names the line. */
function formatOfJson({ absolute }: ImportPath, text: string): Format {
  const start = text.trimStart();
  const first = parsed(start.startsWith("[") ? start : (start.split("\n", 1)[0] ?? ""));
  const row = Array.isArray(first) ? first[0] : first;
  const byName = /^(issues|beads)\b.*\.jsonl$/i.test(basename(absolute)) ? "beads" : "coppice";
  if (!isFields(row)) return /^\{\s*(\n|"[^"]*"\s*:\s*[[{])/.test(start) ? "taskmaster" : byName;
  if (EXPORT_KEYS.some((key) => key in row)) return "coppice";
  if (BEADS_KEYS.some((key) => key in row)) return "beads";
  return "id" in row || "title" in row ? byName : "taskmaster";
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
