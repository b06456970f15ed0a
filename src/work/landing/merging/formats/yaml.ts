import { isCollection, isMap, isNode, isPair, isScalar, type Pair, parseAllDocuments } from "yaml";
import type { Reader } from "../entries.ts";
import { elementAt, type IsSet, keyAt } from "./data.ts";
import { aboveComments, partsOf, type Span, type SpanList, trimmedEnd } from "./spans.ts";

export function yamlReader(isSet: IsSet): Reader {
  return (text) => {
    const startOf = (node: unknown) => (isNode(node) ? (node.range?.[0] ?? 0) : 0);
    /** The parser counts the comments after a block as part of it, though they are about what follows. */
    const endOf = (node: unknown): number => {
      if (isPair(node)) return Math.max(endOf(node.key), endOf(node.value));
      if (isCollection(node) && !node.flow) return endOf(node.items.at(-1));
      return isNode(node) ? trimmedEnd(text, node.range?.[1] ?? 0) : 0;
    };

    const listsIn = (node: unknown, path: string[]): SpanList[] => {
      if (!isCollection(node)) return [];
      const spans = node.items.map((item) => (isPair(item) ? pair(item, path) : element(item, path, node.flow)));
      const start = startOf(node);
      if (node.flow) return [{ start: start + 1, end: endOf(node) - 1, spans, separator: "," }];
      return [
        { start: path.length > 0 ? aboveComments(text, start) : trimmedEnd(text, start), end: text.length, spans },
      ];
    };
    const pair = (node: Pair, above: string[]): Span => {
      const path = [...above, String(node.key)];
      const [start, end] = [startOf(node.key), endOf(node)];
      const key = keyAt(path, isSet);
      const anchors = text.slice(start, end).match(/(?<=[:-] )&[\w-]+/g) ?? [];
      return { ...key, defines: [...key.defines, ...anchors], start, end, lists: listsIn(node.value, path) };
    };
    const element = (node: unknown, path: string[], isFlow = false): Span => {
      const [start, end] = [isFlow ? startOf(node) : text.lastIndexOf("-", startOf(node) - 1), endOf(node)];
      const label = isMap(node) ? node.get("name") : isScalar(node) ? node.value : undefined;
      const identity = elementAt(path, isSet, typeof label === "string" ? label : undefined, text.slice(start, end));
      return { ...identity, start, end, lists: listsIn(node, [...path, ""]) };
    };

    // A key that is there twice is read, so that it can be named.
    const documents = parseAllDocuments(text, { uniqueKeys: false });
    if (documents.some(({ errors }) => errors.length > 0)) return undefined;
    const lists = documents.flatMap(({ contents }) =>
      listsIn(contents, []).map((list) => ({ ...list, label: `${list.spans[0]?.name}` })),
    );
    return { parts: partsOf(text, lists) };
  };
}
