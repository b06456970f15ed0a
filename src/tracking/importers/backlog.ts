import { basename } from "node:path";
import { messageOf } from "../../model/errors.ts";
import { guessStatus } from "../../model/status-words.ts";
import type { Status } from "../../model/task.ts";
import { foldWord } from "../../model/vocabulary.ts";
import { findFrontMatter, parseYamlMap } from "../../platform/store/front-matter.ts";
import { asTyped } from "../../platform/store/read-task-file.ts";
import { type Item, type ItemNote, newItem, type Reader, type SourceFile } from "./item.ts";
import type { Fields } from "./json.ts";
import { plainWord } from "./plain.ts";
import { ForeignRecord, timeOf } from "./record.ts";
import { type Remarks, refusal } from "./remarks.ts";

/** Read as they were typed, so that the id 4.10 does not become the number 4.1. */
const TEXT_KEYS = ["id", "title", "parenttaskid", "dependencies", "labels", "assignee", "milestone"];
const MARKER_LINE = /^[ \t]*<!-- (?:SECTION:\w+|AC|DOD):(?:BEGIN|END) -->[ \t]*(?:\n|$)/gm;
const COMMENTS = /(?:^## Comments\s*)?^<!-- COMMENTS:BEGIN -->([\s\S]*?)^<!-- COMMENTS:END -->\s*/m;
const COMMENT =
  /^(?:author:(.*)\n+)?created:(.*)\n+---[ \t]*\n([\s\S]*?)\n---[ \t]*$(?=\s*(?:author:|created:|(?![\s\S])))/gm;

/** Reads the task files of Backlog.md. */
export const readBacklog: Reader = (files, { remarks }) => {
  const isConfig = ({ path }: SourceFile) => /\.ya?ml$/i.test(path);
  const statuses = statusesIn(files.find(isConfig));
  const items = files.flatMap((file) => (isConfig(file) ? [] : (readTask(file, statuses, remarks) ?? [])));
  const keys = new Set(items.map(({ key }) => key));
  const byNumber = new Map([...keys].reverse().map((key) => [numberOf(key), key]));
  // A project that changed its prefix, or left it out, still means its own tasks.
  const resolve = (reference: string): string => {
    const key = keyOf(reference);
    return keys.has(key) ? key : (byNumber.get(numberOf(key)) ?? reference);
  };
  for (const item of items) {
    item.parent &&= resolve(item.parent);
    item.dependsOn = item.dependsOn.map(resolve);
  }

  const parents = new Set(items.map(({ parent }) => parent));
  for (const item of items) {
    const isSum =
      item.labels.some((label) => /^epic$/i.test(label)) || item.description.replace(/^#.*/gm, "").trim() === "";
    if (isSum && parents.has(item.key)) item.kind = "project";
  }
  return items;
};

function readTask(file: SourceFile, statuses: string[], remarks: Remarks): Item | undefined {
  const { name, path } = file;
  const text = file.text.replace(/^(\s*---[ \t]*\n(?:(?!---).*\n)*?---)[ \t]*(?=#|<!--)/, "$1\n");
  if (text !== file.text) remarks.add('Read as if its text began on the line after the closing "---"', name);
  const frontMatter = findFrontMatter(text, name);
  const stated = frontMatter ? readFields(text, name) : {};
  const written = text.slice(frontMatter?.bodyStart);
  const fallback = new ForeignRecord(fieldsByHand(basename(name), written), `${name}:1`, remarks);
  const record = new ForeignRecord(stated, `${name}:1`, remarks);
  const id = record.peek("id") ?? fallback.peek("id");
  if (id === undefined) {
    remarks.add("Skipped, as it has no id in front matter or in its name", name);
    return undefined;
  }
  if (text.trim() === "") throw refusal(record.where, "the file is empty. Restore or remove it.");
  const isByHand = record.text("id") === undefined || record.peek("title") === undefined;
  if (isByHand) remarks.add("Its id or title is not in front matter, so its name and text were read for them", name);
  const hasStatus = record.peek("status") !== undefined;

  record.name = fallback.name = id;
  const { body, notes } = takeComments(written);
  return newItem({
    key: keyOf(id),
    name: { id },
    where: record.where,
    title: record.text("title") ?? fallback.required("title"),
    description: body.replace(MARKER_LINE, "").replace(/^\s*## Description[ \t]*\n/, ""),
    status: statusOf(hasStatus ? record : fallback, statuses, /^completed\//i.test(path)),
    kind: record.kind("type"),
    priority: record.priority(),
    labels: record.list("labels"),
    assignee: record.list("assignee").join(", ") || null,
    parent: record.text("parent_task_id") ?? null,
    dependsOn: record.list("dependencies"),
    createdAt: record.time("created_date"),
    updatedAt: record.time("updated_date"),
    notes,
    fields: record.rest(),
  });
}

/** The statuses that the project has configured, in their order. */
function statusesIn(config: SourceFile | undefined): string[] {
  const list = /^statuses:(.*(?:\n[ \t]*- .*)*)/m.exec(config?.text ?? "")?.[1]?.replace(/\s#.*/g, "") ?? "";
  return list
    .split(/\n[ \t]*- |[[\],]/)
    .map((word) => foldWord(plainWord(word.trim().replace(/^["']|["']$/g, ""))))
    .filter(Boolean);
}

/** The last status is the finished one, and only finished tasks are filed under `completed/`. */
function statusOf(record: ForeignRecord, statuses: string[], isFiled: boolean): Status {
  const word = foldWord(record.word("status") ?? "");
  const guess = guessStatus(word);
  // Some projects add a column such as "Blocked" after their "Done".
  const isAfterDone = guess !== undefined && guess !== "done" && statuses.some((each) => guessStatus(each) === "done");
  const isLast = statuses.length > 1 && word === statuses.at(-1) && !isAfterDone;
  const finished = guess === "cancelled" ? guess : "done";
  const status = record.status("status", () =>
    isLast || isFiled ? finished : word === statuses[0] ? "open" : undefined,
  );
  return isLast || isFiled ? finished : status;
}

/** What a file that was written without the tool says in its name, its first heading and a "Status:" line. */
function fieldsByHand(fileName: string, text: string): Fields {
  const [, id, named] =
    /^((?:task(?:-[a-z]+)?|[a-z]+(?=-[\d.]+ - ))-\d+(?:\.\d+)*)(?:(?: - |[ _-])(.+))?\.md$/i.exec(fileName) ?? [];
  const heading = /^\s*# +(?:[a-z]+[- ][\d.]+ *[:–—-] *)?(.+)/i.exec(text)?.[1];
  const status = /^[ \t#*_-]*status[*_]*(?::[ \t*_]*|[ \t]*\n+)([^\n*#|(]+)/im.exec(text)?.[1];
  return { id, title: heading ?? named?.replaceAll("-", " ") ?? id, status };
}

function readFields(original: string, name: string): Fields {
  const text = quoteWhatYamlRefuses(original.slice(0, findFrontMatter(original, name)?.bodyStart));
  const { document, items } = parseYamlMap(text, name, findFrontMatter(text, name));
  const entries = items.map(({ key, value }) => {
    try {
      return [String(key), TEXT_KEYS.includes(foldWord(String(key))) ? asTyped(value) : value?.toJS(document)];
    } catch (error) {
      throw refusal(`${name}:1`, `${key}: ${messageOf(error)}`);
    }
  });
  return Object.fromEntries(entries);
}

/** Backlog.md has written `@handle` bare, and people write titles that hold ": " or " #". */
function quoteWhatYamlRefuses(frontMatter: string): string {
  const quote = (_: string, lead: string, value: string) => lead + JSON.stringify(value.trim());
  return frontMatter
    .replace(/^(title:[ \t]+)((?![|>][+-]?[ \t]*$|".*"[ \t]*$|'.*'[ \t]*$)\S.*)$(?!\n+[ \t]+\S)/gim, quote)
    .replace(/^(\w+:[ \t]+|[ \t]*-[ \t]+)(@.*)$/gm, quote)
    .replace(/^\w+:[ \t]+\[.*/gm, (line) => line.replace(/([[,][ \t]*)(@[^,\]"']*)(?=[,\]])/g, quote));
}

/** A block that is not wholly in the known form stays in the description. */
function takeComments(body: string): { body: string; notes: ItemNote[] } {
  const block = COMMENTS.exec(body)?.[1];
  if (block === undefined || block.replace(COMMENT, "").trim() !== "") return { body, notes: [] };
  const notes = Array.from(block.matchAll(COMMENT), ([, author, created = "", text = ""]) => ({
    text: text.trim(),
    author: author?.trim(),
    at: timeOf(created.trim()),
  }));
  return { body: body.replace(COMMENTS, ""), notes };
}

/** BACK-4.01 is back-4.1. */
function keyOf(id: string): string {
  return id.toLowerCase().replace(/\b0+(?=\d)/g, "");
}

/** Drafts, documents and milestones are numbered apart from tasks, so they keep their prefix. */
function numberOf(key: string): string {
  return key.replace(/^(?!(?:draft|doc|decision|m)-)\D+-/, "");
}
