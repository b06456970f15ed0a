import type { JSONPath } from "jsonc-parser";
import type { FileEdit } from "./edit.ts";
import { JsonDocument, withoutComments } from "./json-document.ts";

/** An object that is Coppice's. Keys that the user has added to it are kept until it is removed. */
export interface JsonPart {
  at: string[];
  fields: Record<string, unknown>;
  /** For a hook, `at` is a list. This is the item to add to it, and how to know the object in any of its forms. */
  hook?: { item: object; isOurs(handler: unknown): boolean };
}

/** Edits in place, so that comments, order and layout stay. `blank` is what a new file starts with. */
export function jsonFile(path: string, parts: JsonPart[], blank: object = {}): FileEdit {
  const hasValue = (text: string) => withoutComments(text).trim() !== "";
  return {
    path,
    add(text) {
      const started = `${text.trim() && `${text.trimEnd()}\n`}${JSON.stringify(blank, null, 2)}\n`;
      const document = new JsonDocument(path, hasValue(text) ? text : started);
      for (const part of parts) addPart(document, part);
      return document.text;
    },
    remove(text) {
      if (!hasValue(text)) return text;
      const document = new JsonDocument(path, text);
      for (const part of parts.toReversed()) removePart(document, part);
      return document.text;
    },
    isBare: (text) => text.replace(/\s/g, "") === JSON.stringify(blank),
  };
}

function addPart(document: JsonDocument, part: JsonPart): void {
  const { at, fields, hook } = part;
  const path = find(document, part);
  if (path) for (const [key, value] of Object.entries(fields)) document.set([...path, key], value);
  else if (hook) document.set([...at, document.list(at).length], hook.item);
  else document.set(at, fields);
}

function removePart(document: JsonDocument, part: JsonPart): void {
  const path = find(document, part);
  if (!path) return;
  // A group's matcher is no reason to keep it.
  const isAloneInGroup = path.length > part.at.length + 1 && document.list(path.slice(0, -1)).length === 1;
  document.delete(isAloneInGroup ? path.slice(0, -2) : path);
}

/** A hook is an item of its list, or one of the `hooks` of a group that is. */
function find(document: JsonDocument, { at, hook }: JsonPart): JSONPath | undefined {
  if (!hook) return document.get(at) === undefined ? undefined : at;
  for (const [index, item] of document.list(at).entries()) {
    if (hook.isOurs(item)) return [...at, index];
    const { hooks } = Object(item);
    const inner = Array.isArray(hooks) ? hooks.findIndex(hook.isOurs) : -1;
    if (inner >= 0) return [...at, index, "hooks", inner];
  }
  return undefined;
}
