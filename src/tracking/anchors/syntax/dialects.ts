import { readCss, readHcl, readKey } from "./data-dialects.ts";
import { childOfType, type DefinitionReader, defined, definitionOf, field, rangeOf } from "./definitions.ts";
import type { Language } from "./languages.ts";
import type { SyntaxNode } from "./parser.ts";

/** Python and Ruby: a plain name that is given a value outside any function. */
const withAssignments =
  (name: string): DefinitionReader =>
  (node, kind, local) => {
    if (kind !== "variable") return definitionOf(node, kind, local);
    const left = local ? undefined : field(node, "left");
    return left?.type === name ? defined(kind, left, field(node, "right")) : undefined;
  };

const readC: DefinitionReader = (node, kind, local) => {
  if (kind !== "variable") return definitionOf(node, kind, local);
  if (local) return undefined;
  if (node.type === "preproc_def") {
    const definition = defined(kind, field(node, "name"), field(node, "value"));
    return (
      definition && {
        ...definition,
        range: { start: node.startIndex, end: node.startIndex + node.text.trimEnd().length },
      }
    );
  }
  // With no value it is a prototype or a member.
  const hasValue = field(node, "declarator")?.type === "init_declarator" || field(node, "default_value");
  const definition = hasValue || node.type === "enumerator" ? definitionOf(node, kind, local) : undefined;
  return definition?.parameters ? undefined : definition;
};

const readCSharp: DefinitionReader = (node, kind, local) => {
  if (node.type !== "field_declaration") return definitionOf(node, kind, local);
  const declarator = node.descendantsOfType("variable_declarator")[0];
  return declarator ? defined(kind, field(declarator, "name"), declarator.namedChild(1)) : undefined;
};

const readPhp: DefinitionReader = (node, kind, local) => {
  if (kind !== "variable") return definitionOf(node, kind, local);
  if (local) return undefined;
  if (node.type === "function_call_expression") {
    const given = field(node, "function")?.text === "define" ? field(node, "arguments") : undefined;
    return defined(kind, given?.namedChild(0), given?.namedChild(1));
  }
  const element = childOfType(node, /^property_element$/) ?? node;
  const definition = defined(
    kind,
    childOfType(childOfType(element, /^variable_name$/) ?? element, /^name$/),
    element.namedChild(1),
  );
  const isAlone = node.type === "const_element" && node.parent?.descendantsOfType(node.type).length === 1;
  return definition && { ...definition, range: rangeOf((isAlone && node.parent) || node) };
};

const readBash: DefinitionReader = (node, kind, local) => {
  if (kind !== "variable") return definitionOf(node, kind, local);
  const statement = node.parent?.type === "declaration_command" ? node.parent : node;
  const definition = statement.parent?.type === "program" ? definitionOf(node, kind, local) : undefined;
  return definition && { ...definition, range: rangeOf(statement) };
};

const readKotlin: DefinitionReader = (node, kind, local) => {
  if (kind === "variable" && local) return undefined;
  const variable = childOfType(node, /^variable_declaration$/);
  const name =
    node.type === "secondary_constructor"
      ? node.children.find((child) => child?.type === "constructor")
      : (field(node, "name") ?? childOfType(variable ?? node, /^identifier$/));
  const body = variable ? variable.nextNamedSibling : childOfType(node, /_body$|^block$/);
  return defined(kind, name, body, childOfType(node, /^function_value_parameters$/)?.text);
};

const readSwift: DefinitionReader = (node, kind, local) => {
  if (kind === "variable" && local) return undefined;
  const computed = childOfType(node, /^computed_property$/);
  const keyword = node.children.find((child) => child && /^(init|deinit|subscript)$/.test(child.type));
  const parameters = node.namedChildren.flatMap((child) => (child?.type === "parameter" ? child.text : []));
  return defined(
    computed ? "function" : kind,
    keyword ?? field(node, "name"),
    computed ?? field(node, "body", "value"),
    kind === "function" ? `(${parameters.join(", ")})` : "",
  );
};

const readScala: DefinitionReader = (node, kind, local) => {
  const pattern = field(node, "pattern");
  if (!pattern) return definitionOf(node, kind, local);
  return local || pattern.type !== "identifier" ? undefined : defined(kind, pattern, field(node, "value"));
};

const ELIXIR_MODULE = /^def(module|protocol|impl)$/;
const ELIXIR_FUNCTION = /^def(p|macrop?|guardp?|delegate)?$/;
const ELIXIR_ANNOTATION = /^@(\w*doc|spec|typep?|opaque|impl|behaviour|callback|derive|\w*tag|deprecated)\b/;

/** Everything in Elixir is a call. The clauses of one function are one symbol. */
const readElixir: DefinitionReader = (node, kind, local) => {
  if (kind === "variable") {
    const call =
      local || !node.text.startsWith("@") || ELIXIR_ANNOTATION.test(node.text) ? undefined : field(node, "operand");
    return call?.type === "call" ? defined(kind, field(call, "target"), call.namedChild(1)) : undefined;
  }
  const body = childOfType(node, /^do_block$/);
  if (ELIXIR_MODULE.test(field(node, "target")?.text ?? "")) {
    return defined("module", childOfType(node, /^arguments$/)?.firstNamedChild, body);
  }
  const clause = elixirClause(node);
  if (!clause || local) return undefined;
  let last = node;
  for (let next = node.nextNamedSibling; next; next = next.nextNamedSibling) {
    if (elixirClause(next)?.key === clause.key) last = next;
    else if (next.type !== "comment") break;
  }
  const definition = defined(
    kind,
    clause.name,
    body ?? childOfType(node, /^arguments$/)?.namedChild(1),
    clause.parameters,
  );
  return definition && { ...definition, range: rangeOf(node, last) };
};

function elixirClause(node: SyntaxNode): { name: SyntaxNode; parameters?: string; key: string } | undefined {
  if (!ELIXIR_FUNCTION.test(field(node, "target")?.text ?? "")) return undefined;
  const guarded = childOfType(node, /^arguments$/)?.firstNamedChild;
  const head = guarded && field(guarded, "operator")?.text === "when" ? field(guarded, "left") : guarded;
  if (!head) return undefined;
  const [name, parameters] = [field(head, "target") ?? head, childOfType(head, /^arguments$/)];
  return { name, parameters: parameters?.text, key: `${name.text}/${parameters?.namedChildCount ?? 0}` };
}

const DART_LEAD = /annotation$|_builtin$|^(inferred_type|type_identifier|type_arguments|late)$/;

/** This grammar puts annotations, a signature and its body side by side, and a variable's keywords beside its name. */
const readDart: DefinitionReader = (node, kind, local) => {
  if (kind === "variable" && local) return undefined;
  const names = node.namedChildren.filter((child) => child?.type === "identifier");
  if (kind !== "function" && kind !== "variable") {
    const name = field(node, "name") ?? names[0] ?? childOfType(node, /^type_identifier$/);
    return defined(kind, name, childOfType(node, /_body$/));
  }
  let [first, outer] = [node, node];
  while (outer.parent && /^(method_signature|declaration|\w+_list)$/.test(outer.parent.type)) outer = outer.parent;
  for (let before: SyntaxNode | null = outer; before && (before === outer || DART_LEAD.test(before.type)); ) {
    [first, before] = [before, before.previousSibling];
  }
  const body = outer.nextSibling?.type === "function_body" ? outer.nextSibling : undefined;
  const definition =
    kind === "variable"
      ? defined(kind, names[0], node.namedChild(1))
      : defined(kind, names.at(-1) ?? childOfType(node, /operator$/), body, childOfType(node, /parameter_list$/)?.text);
  return definition && { ...definition, range: rangeOf(first, body ?? outer) };
};

const readLua: DefinitionReader = (node, kind, local) => {
  const name = field(node, "name") ?? childOfType(node, /^variable_list$/)?.firstNamedChild;
  const value = field(node, "value") ?? childOfType(node, /^expression_list$/)?.firstNamedChild;
  const held = kind === "function" ? node : value?.type === "function_definition" ? value : undefined;
  if (!held && (local || node.type === "field")) return undefined;
  const definition = held
    ? defined("function", name, field(held, "body"), field(held, "parameters")?.text)
    : defined(kind, name, value);
  return definition && { ...definition, name: definition.name.replace(":", ".") };
};

const READERS: Record<string, DefinitionReader> = {
  python: withAssignments("identifier"),
  ruby: withAssignments("constant"),
  cpp: readC,
  "c-sharp": readCSharp,
  php: readPhp,
  bash: readBash,
  kotlin: readKotlin,
  swift: readSwift,
  scala: readScala,
  elixir: readElixir,
  dart: readDart,
  lua: readLua,
  hcl: readHcl,
  yaml: readKey,
  json: readKey,
  css: readCss,
};

export function readerFor({ grammar }: Language): DefinitionReader {
  return READERS[grammar] ?? definitionOf;
}
