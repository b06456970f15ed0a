import { childOfType, type DefinitionReader, defined, field, type SymbolDefinition, unquoted } from "./definitions.ts";
import type { SyntaxNode } from "./parser.ts";

/** JSON and YAML. An item of a list goes by its `name` or `id`. */
export const readKey: DefinitionReader = (node, kind) => {
  if (node.type === "object" && node.parent?.type !== "array") return undefined;
  const isPair = node.type.endsWith("pair");
  const definition = isPair ? defined(kind, field(node, "key"), field(node, "value")) : itemDefinition(node);
  if (!node.type.startsWith("block_")) return definition;
  // YAML gives a block the blank lines and the comments that follow it.
  const lines = node.text.split("\n");
  const last = lines.findLastIndex((line, index) => index === 0 || !/^\s*(#|$)/.test(line));
  const end = node.startIndex + lines.slice(0, last + 1).join("\n").length;
  return definition && { ...definition, range: { start: node.startIndex, end } };
};

function itemDefinition(item: SyntaxNode): SymbolDefinition {
  const map = item.type === "object" ? item : childOfType(item.firstNamedChild, /^block_mapping$/);
  const naming = map?.namedChildren.find((pair) => pair && /^"?(name|id)"?$/.test(field(pair, "key")?.text ?? ""));
  const name = (naming && field(naming, "value")?.text) ?? "";
  const at = item.startIndex;
  return { kind: "key", name: name.includes("\n") ? "" : unquoted(name), nameAt: at, parameters: "", bodyAt: at };
}

/** A block is named by its type and labels, as `resource.bucket.logs` is. */
export const readHcl: DefinitionReader = (node, kind) => {
  if (node.type === "tuple") return itemDefinition(node);
  if (kind === "key") return defined(kind, node.firstNamedChild, node.lastNamedChild);
  const body = childOfType(node, /^block_start$/);
  const head = node.namedChildren.flatMap((child) =>
    child && /^(identifier|string_lit)$/.test(child.type) ? child : [],
  );
  const definition = defined(kind, head[0], body);
  return definition && { ...definition, name: head.map(({ text }) => unquoted(text)).join(".") };
};

/** A rule is named by all that comes before its brace. Of the declarations, only custom properties have names. */
export const readCss: DefinitionReader = (node, kind) => {
  if (kind === "key") {
    return node.text.startsWith("--") ? defined(kind, node.firstNamedChild, node.namedChild(1)) : undefined;
  }
  const bodyAt = childOfType(node, /block(_list)?$/)?.startIndex;
  if (bodyAt === undefined) return undefined;
  const name = unquoted(node.text.slice(0, bodyAt - node.startIndex).trim());
  return { kind, name, nameAt: bodyAt, parameters: "", bodyAt };
};
