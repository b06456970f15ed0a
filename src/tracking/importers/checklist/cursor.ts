import { basename } from "node:path";
import type { Document } from "yaml";
import { messageOf } from "../../../model/errors.ts";
import { findFrontMatter, parseYamlMap } from "../../../platform/store/front-matter.ts";
import { type Item, idFromTitle, newGroup, newItem, type ReadOptions, type SourceFile } from "../item.ts";
import type { Fields } from "../json.ts";
import { ForeignRecord } from "../record.ts";
import { refusal } from "../remarks.ts";
import { inSequence } from "../sequence.ts";
import { splitTitle } from "./labels.ts";

/** In front matter, a list under `todos` whose items have a `content`. */
const TODOS = /^\s*---[ \t]*\n(?:(?!---).*\n)*?todos:[ \t]*\n(?:[ \t\u00a0-].*\n|\n)*?[ \t\u00a0-]+content:/;

/** Cursor's plan mode keeps the tasks and their statuses in the front matter. The text below explains them all. */
export function isCursorPlan(text: string): boolean {
  return TODOS.test(text);
}

export function readCursorPlan({ name, text }: SourceFile, { remarks, parallel }: ReadOptions): Item[] {
  const frontMatter = findFrontMatter(text, name);
  const { document } = parseYamlMap(text, name, frontMatter);
  const record = new ForeignRecord(fieldsOf(document, name), `${name}:1`, remarks);
  record.take("isProject");
  const tasks = record.records("todos", (index) => `${name}, item ${index + 1}`).map(readTodo);
  const { title } = splitTitle(record.text("name") ?? /^# +(.+)/m.exec(text)?.[1] ?? basename(name));
  const body = text.slice(frontMatter?.bodyStart);
  const plan = newGroup("plan", {
    title,
    where: record.where,
    description: [record.text("overview"), body.trim()].filter(Boolean).join("\n\n"),
    fields: record.rest(),
  });
  for (const task of tasks) task.parent = plan.key;
  return [plan, ...(parallel ? tasks : inSequence(tasks))];
}

function fieldsOf(document: Document, name: string): Fields {
  try {
    return document.toJS();
  } catch (error) {
    throw refusal(`${name}:1`, `invalid YAML: ${messageOf(error)}`);
  }
}

function readTodo(record: ForeignRecord): Item {
  const { title, description } = splitTitle(record.required("content"));
  const id = record.id("id") ?? idFromTitle(title);
  record.name = id;
  return newItem({
    key: id.toLowerCase(),
    name: { id },
    title,
    description,
    where: record.where,
    status: record.status(),
    dependsOn: record.names("dependencies").map((other) => other.toLowerCase()),
    fields: record.rest(),
  });
}
