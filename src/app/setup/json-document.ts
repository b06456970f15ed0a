import { isDeepStrictEqual } from "node:util";
import { type JSONPath, type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { CoppiceError } from "../../model/errors.ts";

/** JSON with comments. It splices the text itself, since the parser's own edits move and drop the comments nearby. */
export class JsonDocument {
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
    const [node, parent, key] = [this.#nodeAt(path), this.#nodeAt(path.slice(0, -1)), path.at(-1) ?? ""];
    if (node) {
      const isLaidOut = this.#textOf(node).includes("\n");
      this.#splice(node.offset, endOf(node), this.#written(value, isLaidOut ? this.#indentAt(node.offset) : undefined));
    } else if (parent) this.#append(parent, typeof key === "string" ? `${JSON.stringify(key)}: ` : "", value);
    else this.set(path.slice(0, -1), typeof key === "string" ? { [key]: value } : [value]);
  }

  /** What held nothing else, not even a comment, goes with it. */
  delete(path: JSONPath): void {
    const node = this.#nodeAt(path);
    if (!node?.parent) return;
    const entry = node.parent.type === "property" ? node.parent : node;
    const code = withoutComments(this.text);
    const next = endOf(entry) + code.slice(endOf(entry)).search(/\S/);
    const comma = [next, code.slice(0, entry.offset).trimEnd().length - 1].find((at) => code[at] === ",");
    const cut = (from: number, to: number) =>
      comma !== undefined && comma >= from && comma < to
        ? this.text.slice(from, comma) + this.text.slice(comma + 1, to)
        : this.text.slice(from, to);
    const [before, after] = [cut(0, entry.offset), cut(endOf(entry), this.text.length)];
    this.text = before.replace(/^[ \t]*\r?\n/.test(after) ? /(\r?\n)?[ \t]*$/ : /(?<=\S) $/, "") + after;

    const holder = this.#nodeAt(path.slice(0, -1));
    if (holder && this.#textOf(holder).slice(1, -1).trim() === "") this.delete(path.slice(0, -1));
  }

  /** After the last entry and its comments, on a line of its own unless the others share one. */
  #append(container: Node, label: string, value: unknown): void {
    const last = container.children?.at(-1);
    const close = endOf(container) - 1;
    const at = this.text.slice(0, close).trimEnd().length;
    const comma = last && withoutComments(this.text).slice(endOf(last), close).includes(",") ? "," : "";
    const isLaidOut = this.text.slice(at, close).includes("\n");
    if (last && !isLaidOut) this.#splice(at, at, ` ${label}${this.#written(value)}${comma}`);
    else {
      const outer = this.#indentAt(close);
      const indent = outer + this.#step;
      const entry = `${this.#eol}${indent}${label}${this.#written(value, indent)}${comma}`;
      this.#splice(at, isLaidOut ? at : close, isLaidOut ? entry : `${entry}${this.#eol}${outer}`);
    }
    if (last && !comma) this.#splice(endOf(last), endOf(last), ",");
  }

  /** Of keys that are repeated the last counts, as it does for the agent. */
  #nodeAt(path: JSONPath): Node | undefined {
    return path.reduce(
      (node: Node | undefined, key) =>
        typeof key === "number"
          ? node?.children?.[key]
          : node?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1],
      parseTree(this.text, [], { allowTrailingComma: true }),
    );
  }

  /** On one line, unless it is given the indent of its first. */
  #written(value: unknown, indent?: string): string {
    const text = JSON.stringify(value, null, this.#step);
    return indent === undefined ? text.replace(/\n\s*/g, " ") : text.replaceAll("\n", this.#eol + indent);
  }

  get #eol(): string {
    return this.text.includes("\r\n") ? "\r\n" : "\n";
  }

  get #step(): string {
    return /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
  }

  #indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
  }

  #textOf(node: Node): string {
    return this.text.slice(node.offset, endOf(node));
  }

  #splice(from: number, to: number, text: string): void {
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
  }

  #refusal(fault: string): CoppiceError {
    return new CoppiceError("invalid_input", `${this.#name} ${fault}. Nothing was changed; correct it and try again.`);
  }
}

/** Comments become spaces, so that every offset stays. */
export function withoutComments(text: string): string {
  return text.replace(/"(?:\\.|[^"\\])*"|\/\/.*|\/\*[\s\S]*?\*\//g, (token) =>
    token.startsWith('"') ? token : " ".repeat(token.length),
  );
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
