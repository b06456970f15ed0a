import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { CoppiceError } from "../../model/errors.ts";
import type { FileEdit } from "./edit.ts";

export type JsonPart =
  /** An object that is Coppice's. Keys that the user has added to it are kept until it is removed. */
  | { at: string[]; fields: Record<string, unknown> }
  /** An item of a list, and how to know it in any of its forms. */
  | { at: string[]; item: unknown; isOurs(item: unknown): boolean };

/** Edits in place, so that comments, order and layout stay. `blank` is what a new file starts with. */
export function jsonFile(path: string, parts: JsonPart[], blank: object = {}): FileEdit {
  return {
    path,
    add(text) {
      const document = new JsonDocument(path, text.trim() ? text : `${JSON.stringify(blank, null, 2)}\n`);
      for (const part of parts) addPart(document, part);
      return document.text;
    },
    remove(text) {
      if (text.trim() === "") return text;
      const document = new JsonDocument(path, text);
      for (const part of parts.toReversed()) removePart(document, part);
      const isBare = document.text !== text && document.text.replace(/\s/g, "") === JSON.stringify(blank);
      return isBare ? "" : document.text;
    },
  };
}

function addPart(document: JsonDocument, part: JsonPart): void {
  if ("fields" in part) {
    for (const [key, value] of Object.entries(part.fields)) document.set([...part.at, key], value);
    return;
  }
  const list = document.list(part.at);
  const index = list.findIndex(part.isOurs);
  document.set([...part.at, index < 0 ? list.length : index], part.item);
}

function removePart(document: JsonDocument, part: JsonPart): void {
  const index = "isOurs" in part ? [document.list(part.at).findIndex(part.isOurs)] : [];
  const path = [...part.at, ...index];
  if (document.get(path) === undefined) return;
  // What held nothing else goes with it.
  while (path.length > 1 && Object.keys(Object(document.get(path.slice(0, -1)))).length === 1) path.pop();
  document.set(path, undefined);
}

class JsonDocument {
  readonly #name: string;
  text: string;

  constructor(name: string, text: string) {
    this.#name = name;
    this.text = text;
    const errors: ParseError[] = [];
    parse(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (!first) return;
    const line = text.slice(0, first.offset).split("\n").length;
    throw this.#refusal(`is not JSON at line ${line} (${printParseErrorCode(first.error)})`);
  }

  get(path: JSONPath): unknown {
    return path.reduce((value, key, depth) => {
      const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
      if (value === undefined || isObject || typeof key === "number") return value?.[key];
      throw this.#refusal(`should have an object at ${path.slice(0, depth).join(".") || "its top"}`);
    }, parse(this.text));
  }

  list(path: JSONPath): unknown[] {
    const value = this.get(path);
    if (value === undefined || Array.isArray(value)) return value ?? [];
    throw this.#refusal(`should have a list at ${path.join(".")}`);
  }

  set(path: JSONPath, value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
    this.text = applyEdits(this.text, modify(this.text, path, value, { formattingOptions }));
  }

  #refusal(fault: string): CoppiceError {
    return new CoppiceError("invalid_input", `${this.#name} ${fault}. Nothing was changed; correct it and try again.`);
  }
}
