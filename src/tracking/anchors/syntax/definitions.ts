import type { Range } from "../source.ts";
import type { SymbolKind } from "./languages.ts";
import type { SyntaxNode } from "./parser.ts";

/** What a node defines, before its scope is known. */
export interface SymbolDefinition {
  kind: SymbolKind;
  /** May bring a scope of its own, as a Go method or `Type::method` does. Empty for data in which no key has a name. */
  name: string;
  nameAt: number;
  parameters: string;
  /** Undefined for a declaration without a body. */
  bodyAt: number | undefined;
  /** Where the node alone is not the whole of it. */
  range?: Range;
}

/** Reads what a node defines. `local` says that it is inside a function, where plain variables are not symbols. */
export type DefinitionReader = (node: SyntaxNode, kind: SymbolKind, local: boolean) => SymbolDefinition | undefined;

const FUNCTION_VALUES = new Set(["arrow_function", "function_expression", "generator_function", "func_literal"]);
const CALLS = new Set(["call_expression", "as_expression", "satisfies_expression", "parenthesized_expression"]);
/** Worth a name only when they hold a function or, for a key, more keys. */
const MERE_VALUES = new Set(["pair", "assignment_expression", "export_statement"]);

/** The reader for grammars that name their fields in the usual way. */
export function definitionOf(node: SyntaxNode, kind: SymbolKind, local: boolean): SymbolDefinition | undefined {
  if (kind === "variable") return variableDefinition(node, local);
  // In C, `struct point` also appears wherever the type is used.
  if (node.type.endsWith("_specifier") && !node.childForFieldName("body")) return undefined;
  return named(node, kind, node);
}

function variableDefinition(node: SyntaxNode, local: boolean): SymbolDefinition | undefined {
  const value = field(node, "value", "right");
  const held = value && (FUNCTION_VALUES.has(value.type) ? value : local ? undefined : wrappedFunction(value));
  if (held) return named(node, "function", held);
  if (value?.type === "class") return named(node, "class", value);
  if (local || (MERE_VALUES.has(node.type) && (node.type !== "pair" || value?.type !== "object"))) return undefined;
  const definition = named(node, "variable", node);
  return definition && { ...definition, bodyAt: value?.startIndex };
}

/** The function in `memo(() => …)`, `(() => …) as Handler` or Go's list of one value. */
function wrappedFunction(value: SyntaxNode): SyntaxNode | null | undefined {
  if (!CALLS.has(value.type) && value.type !== "expression_list") return undefined;
  const inner = (value.childForFieldName("arguments") ?? value).namedChildren;
  const brackets = inner.find((child) => child?.type === "parenthesized_expression");
  return (brackets?.namedChildren ?? inner).find((child) => child && FUNCTION_VALUES.has(child.type));
}

function named(node: SyntaxNode, kind: SymbolKind, holder: SyntaxNode): SymbolDefinition | undefined {
  const declarators = declaratorsOf(node);
  const nameNode =
    field(node, "name", "key", "property", "left", "operator") ??
    declarators.at(-1) ??
    (node.type === "impl_item" ? field(node, "type") : undefined);
  if (!nameNode && node.type !== "export_statement") return undefined;
  if (nameNode?.type.endsWith("_pattern")) return undefined;
  const receiver = field(node, "receiver")?.descendantsOfType("type_identifier")[0]?.text;
  const name = node.type === "operator_declaration" ? `operator${nameNode?.text}` : tidyName(nameNode?.text);
  const parameters = [holder, ...declarators].map((each) => field(each, "parameters", "parameter")).find(Boolean);
  return {
    kind,
    name: receiver ? `${receiver}.${name}` : name,
    nameAt: (nameNode ?? node).startIndex,
    parameters: parameters?.text ?? "",
    bodyAt: field(holder, "body", "accessors", "value")?.startIndex,
  };
}

/** C nests a name inside its pointers and parameter lists. Outermost first. */
function declaratorsOf(node: SyntaxNode): SyntaxNode[] {
  const chain: SyntaxNode[] = [];
  for (let next = field(node, "declarator"); next; ) {
    chain.push(next);
    next = field(next, "declarator", "name") ?? (next.type.endsWith("_declarator") ? next.lastNamedChild : undefined);
    if (chain.at(-1)?.type === "qualified_identifier") break;
  }
  return chain;
}

function tidyName(written = "default"): string {
  return written
    .replace(/^["']|["']$|^(module\.)?exports\.|^this\.|\.prototype(?=\.)|(?<=\w)<.*>/gs, "")
    .replaceAll("::", ".")
    .replace(/\s+/g, " ");
}

export function field(node: SyntaxNode, ...names: string[]): SyntaxNode | null | undefined {
  for (const name of names) {
    const child = node.childForFieldName(name);
    if (child) return child;
  }
  return undefined;
}

export function childOfType(node: SyntaxNode | null | undefined, type: RegExp): SyntaxNode | undefined {
  return node?.namedChildren.find((child) => child && type.test(child.type)) ?? undefined;
}

/** A definition from its parts, if it has a name. */
export function defined(
  kind: SymbolKind,
  name: SyntaxNode | null | undefined,
  body?: SyntaxNode | null,
  parameters = "",
): SymbolDefinition | undefined {
  if (!name) return undefined;
  return { kind, name: unquoted(name.text), nameAt: name.startIndex, parameters, bodyAt: body?.startIndex };
}

export function unquoted(text: string): string {
  return text.replace(/^(["'`])(.*)\1$/s, "$2").replace(/\s+/g, " ");
}

export function rangeOf(first: SyntaxNode, last = first): Range {
  return { start: first.startIndex, end: last.endIndex };
}
