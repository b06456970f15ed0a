import { isDeepStrictEqual } from "node:util";
import { hasCode } from "../../model/errors.ts";
import { checkSize, checkTitle, LIMITS } from "../../model/limits.ts";
import { isoTime, type TaskContent } from "../../model/task.ts";
import { findFrontMatter, inlineYaml, parseYamlMap, withNewlines } from "./front-matter.ts";
import { yaml } from "./lazy-yaml.ts";
import { FILE_KEYS, type FileKey, fileKey, readTaskFile, TITLE_LINE, tidyDescription } from "./read-task-file.ts";

export type ContentChange = Partial<TaskContent>;

/** The content as it will read back from its file. Refuses what a file cannot hold. */
export function tidyContent(content: TaskContent): TaskContent {
  const distinct = (items: string[]) => [...new Set(items.map((item) => item.trim()).filter(Boolean))];
  // Another tool's `Priority` must not be read back as ours.
  const fields = Object.entries(content.fields).map(([key, value]) => [fileKey(key) ? `original ${key}` : key, value]);
  return {
    ...content,
    title: checkTitle(content.title),
    description: tidyDescription(content.description),
    labels: distinct(content.labels),
    dependsOn: distinct(content.dependsOn),
    fields: Object.fromEntries(fields),
  };
}

export function renderTaskFile(content: TaskContent): string {
  const known = FILE_KEYS.map((key) => renderKey(key, content));
  const fields = Object.entries(content.fields).map(([key, value]) => renderField(key, value));
  return withinLimit(`---\n${[...known, ...fields].join("")}---\n${renderBody(content.description)}`, content);
}

/** Rewrites only what differs. Comments, order, spelling and line endings elsewhere stay as they were. */
export function editTaskFile(original: string, name: string, before: TaskContent, after: TaskContent): string {
  if (original.includes("\r") && !original.includes("\n")) {
    return editTaskFile(withNewlines(original), name, before, after).replaceAll("\n", "\r");
  }
  const newline = original.includes("\r\n") ? "\r\n" : "\n";
  const file = { text: original, name, native: (text: string) => text.replaceAll("\n", newline) };
  const differs = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);

  for (const key of FILE_KEYS) {
    if (!differs(before[key], after[key])) continue;
    file.text =
      key === "title" && !hasTitleKey(file)
        ? setTitleLine(file, after.title)
        : setEntry(file, (spelling) => fileKey(spelling) === key, renderKey(key, after));
  }
  for (const key of Object.keys({ ...before.fields, ...after.fields })) {
    if (!differs(before.fields[key], after.fields[key])) continue;
    const entry = key in after.fields ? renderField(key, after.fields[key]) : "";
    file.text = setEntry(file, (spelling) => spelling === key, entry);
  }
  if (before.description !== after.description) file.text = setDescription(file, after.description);

  // YAML written as one `{ … }` block cannot be edited a line at a time.
  return readsBackAs(file, after) ? withinLimit(file.text, after) : file.native(renderTaskFile(after));
}

interface File {
  text: string;
  name: string;
  /** Gives new text the file's own line endings. */
  native(text: string): string;
}

function renderKey(key: FileKey, content: TaskContent): string {
  const value = content[key];
  if (value === null || (Array.isArray(value) && value.length === 0)) return "";
  if (key === "createdAt") return `createdAt: ${isoTime(content.createdAt)}\n`;
  if (key === "anchors") return `anchors:\n${content.anchors.map((anchor) => `  - ${inlineYaml(anchor)}\n`).join("")}`;
  return renderField(key, value);
}

function renderField(key: string, value: unknown): string {
  return `${inlineYaml(key)}: ${inlineYaml(value)}\n`;
}

function renderBody(description: string): string {
  return description && `${description}\n`;
}

function setEntry({ text, name, native }: File, isKey: (spelling: string) => boolean, entry: string): string {
  const frontMatter = findFrontMatter(text, name);
  if (!frontMatter) return text.replace(/^\uFEFF?/, (bom) => bom + native(`---\n${entry}---\n`));

  const { start, end } = frontMatter;
  const { items } = parseYamlMap(text, name, frontMatter);
  if (text.slice(start).trimStart().startsWith("{")) return text;
  const indent = /^ *(?=[^#\s])/m.exec(text.slice(start, end))?.[0] ?? "";
  const lines = native(entry.replace(/^(?=.)/gm, indent));
  const pair = items.find(({ key }) => isKey(String(key)));
  if (!pair) return text.slice(0, end) + lines + text.slice(end);

  const from = text.lastIndexOf("\n", start + pair.key.range[0]) + 1;
  const valueEnd = start + (pair.value ?? pair.key).range[1];
  const to = text.indexOf("\n", valueEnd - 1) + 1;
  const comment =
    yaml().isScalar(pair.value) || text[valueEnd - 1] === "]" ? /^[ \t]+# .*/.exec(text.slice(valueEnd, to)) : null;
  return text.slice(0, from) + lines.replace(/(?=\r?\n)/, () => comment?.[0] ?? "") + text.slice(to);
}

function hasTitleKey({ text, name }: File): boolean {
  const frontMatter = findFrontMatter(text, name);
  const items = frontMatter ? parseYamlMap(text, name, frontMatter).items : [];
  return items.some(({ key, value }) => fileKey(String(key)) === "title" && value?.toJSON());
}

function setTitleLine({ text, name }: File, title: string): string {
  const bodyStart = findFrontMatter(text, name)?.bodyStart ?? 0;
  const retitled = text.slice(bodyStart).replace(/^(\s*(?:#+[ \t]+)?).*/, (_, mark) => mark + title);
  return text.slice(0, bodyStart) + retitled;
}

function setDescription(file: File, description: string): string {
  const bodyStart = findFrontMatter(file.text, file.name)?.bodyStart ?? 0;
  if (hasTitleKey(file)) {
    return file.text.slice(0, bodyStart).replace(/(?<!\n)$/, file.native("\n")) + file.native(renderBody(description));
  }
  const titleEnd = bodyStart + (TITLE_LINE.exec(file.text.slice(bodyStart))?.[0].length ?? 0);
  return file.text.slice(0, titleEnd) + file.native(`\n${description && "\n"}${renderBody(description)}`);
}

function readsBackAs({ text, name }: File, content: TaskContent): boolean {
  try {
    return isDeepStrictEqual(readTaskFile(text, name, content.createdAt), JSON.parse(JSON.stringify(content)));
  } catch (error) {
    if (hasCode(error, "invalid_input")) return false;
    throw error;
  }
}

function withinLimit(text: string, { title }: TaskContent): string {
  checkSize(`The task "${title.slice(0, 60)}"`, Buffer.byteLength(text), LIMITS.taskFileBytes);
  return text;
}
