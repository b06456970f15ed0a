import { basename } from "node:path";
import { foldWord } from "../../../model/vocabulary.ts";
import { faultAt, findFrontMatter } from "../../../platform/store/front-matter.ts";

/** One file of `.tickets/`, in tk's own words. */
export interface Ticket {
  id: string;
  title: string;
  /** What follows the title, without the notes. */
  description: string;
  notes: TicketNote[];
  /** The rest of the front matter by lower-case key: `status`, `deps`, `parent`, `tags` and any other. */
  fields: Record<string, string | string[]>;
}

export interface TicketNote {
  /** As written, which is ISO 8601. */
  at: string;
  text: string;
}

const LISTS = ["deps", "links", "tags"];
const NOTE_STAMP = /^\*\*(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)?)\*\*[ \t]*$/m;

/** Reads a ticket, or throws with its name and line. */
export function readTicket(original: string, name: string): Ticket {
  const text = original.replace(/\r\n/g, "\n");
  if (/^\s*---\r/.test(text)) throw faultAt(name, text, 0, "its lines end in CR alone. Save it with LF or CRLF");
  const frontMatter = findFrontMatter(text, name);
  if (!frontMatter) throw faultAt(name, text, 0, 'a ticket starts with front matter between "---" lines');
  const { id, ...fields } = readFields(text, name, frontMatter);

  const body = text.slice(frontMatter.bodyStart);
  const heading = /^[ \t]*#[ \t]+(\S.*)\n?/m.exec(body);
  if (!heading) throw faultAt(name, text, frontMatter.bodyStart, 'the ticket has no "# Title" line');
  return {
    id: String(id || basename(name).replace(/\.md$/i, "")),
    title: heading[1]?.trim() ?? "",
    ...splitNotes(body.slice(0, heading.index) + body.slice(heading.index + heading[0].length)),
    fields,
  };
}

/** A field as one text, which is empty if the ticket has none. */
export function fieldOf({ fields }: Ticket, key: string): string {
  return String(fields[key] ?? "");
}

/** tk reads and writes lines, not YAML, so `assignee: @me` and `external-ref: a: b` are both fine. */
function readFields(text: string, name: string, { start, end }: { start: number; end: number }): Ticket["fields"] {
  const fields = new Map<string, string | string[]>();
  let key = "";
  for (const { 0: line, index } of text.slice(start, end).matchAll(/^[ \t]*[^\s#].*/gm)) {
    const [, item] = /^\s*-\s+(.*)/.exec(line) ?? [];
    const [, spelling, value = ""] = /^\s*([\p{L}_][\p{L}\p{N}_ -]*?)\s*:(.*)/u.exec(line) ?? [];
    if (item !== undefined && key) fields.set(key, [fields.get(key) || [], unquoted(item)].flat());
    else if (spelling !== undefined) {
      key = spelling.toLowerCase();
      fields.set(key, LISTS.includes(foldWord(key)) ? listOf(value) : unquoted(value));
    } else if (/^\s/.test(line) && key) fields.set(key, `${fields.get(key)} ${line.trim()}`.trim());
    else {
      const fault = /^[<=>]{7}/.test(line) ? "a merge conflict is unresolved" : 'expected "key: value"';
      throw faultAt(name, text, start + index, fault);
    }
  }
  return Object.fromEntries(fields);
}

function listOf(value: string): string[] {
  return value
    .trim()
    .replace(/^\[|\]$/g, "")
    .split(",")
    .map(unquoted)
    .filter(Boolean);
}

function unquoted(value: string): string {
  return value.trim().replace(/^(["'])(.*)\1$/, "$2");
}

/** Text under "## Notes" that has no time stamp was written by hand, and stays in the description. */
function splitNotes(body: string): Pick<Ticket, "description" | "notes"> {
  const start = body.search(/^## +Notes[ \t]*$/im);
  if (start < 0) return { description: body.trim(), notes: [] };
  const [lead = "", ...parts] = body.slice(start).split(NOTE_STAMP);
  const notes = parts.flatMap((at, index) => (index % 2 === 0 ? [{ at, text: parts[index + 1]?.trim() ?? "" }] : []));
  return { description: (body.slice(0, start) + (lead.trim().includes("\n") ? lead : "")).trim(), notes };
}
