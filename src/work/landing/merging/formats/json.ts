import { findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser";
import type { Reader } from "../entries.ts";
import { elementAt, type IsSet, keyAt } from "./data.ts";
import { partsOf, type Span, type SpanList } from "./spans.ts";

/** It takes comments and closing commas, as `tsconfig.json` has them, and adds none. */
export function jsonReader(isSet: IsSet): Reader {
  return (text) => {
    const listsIn = (node: Node | undefined, path: string[]): SpanList[] => {
      if (!node?.children) return [];
      const spans = node.children.map((child) =>
        node.type === "object" ? property(child, path) : element(child, path),
      );
      return [{ start: node.offset + 1, end: node.offset + node.length - 1, spans, separator: "," }];
    };
    const property = (node: Node, above: string[]): Span => {
      const [key, value] = node.children ?? [];
      const path = [...above, `${key?.value}`];
      return { ...keyAt(path, isSet), ...rangeOf(node), lists: listsIn(value, path) };
    };
    const element = (node: Node, path: string[]): Span => {
      const { start, end } = rangeOf(node);
      const label = (node.type === "object" ? findNodeAtLocation(node, ["name"]) : node)?.value;
      const identity = elementAt(path, isSet, typeof label === "string" ? label : undefined, text.slice(start, end));
      return { ...identity, start, end, lists: listsIn(node, [...path, ""]) };
    };

    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true });
    return errors.length > 0 ? undefined : { parts: partsOf(text, listsIn(root, [])) };
  };
}

function rangeOf({ offset, length }: Node): { start: number; end: number } {
  return { start: offset, end: offset + length };
}
