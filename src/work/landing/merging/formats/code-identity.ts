import { definitionOf } from "../../../../tracking/anchors/syntax/definitions.ts";
import type { Language } from "../../../../tracking/anchors/syntax/languages.ts";
import type { SyntaxNode } from "../../../../tracking/anchors/syntax/parser.ts";
import { firstLine, type Identity } from "../entries.ts";

export const types = (list: string): Set<string> => new Set(list.split(/\s+/));

const IMPORTS = types(`import_statement import_from_statement import_declaration import_spec
  use_declaration extern_crate_declaration preproc_include using_directive using_declaration namespace_use_declaration`);
/** Named things that are no symbols to an anchor. */
const MEMBERS = types(`assignment variable_assignment declaration preproc_def field_declaration property_declaration
  const_declaration const_element property_signature method_elem enum_variant enumerator enum_member_declaration
  enum_assignment enum_case event_field_declaration associated_type module type_alias_statement`);
const ENUM_MEMBERS = /^enum(erator|_variant|_member_declaration|_assignment|_case)$/;
const DECLARATORS = ["variable_declarator", "variable_name", "const_element"];

const TEST_CALL =
  /^(?:[fx]?(?:it|test|describe|context)|suite|specify|scenario|bench|Deno\.test|RSpec\.describe|\w\.Run)\b/;
const SUITE_CALL = /\b[fx]?(describe|context|suite)\b/;
const IMPORT_CALL = /^(?:require(?:_relative|_once)?|include_once|source|\.|gem)[\s(]+["']?([^\s"',;)]+)/;

/** What an entry of a file, class or suite is. `node` is without its comments. */
export function identityOf(node: SyntaxNode, language: Language): Identity {
  const known = node.hasError ? undefined : (importOf(node) ?? testOf(node) ?? definitionIn(node, language));
  return known ?? { kind: "other", name: firstLine(node.text), defines: [] };
}

export function isImport(node: SyntaxNode): boolean {
  return IMPORTS.has(node.type);
}

/** A test, or a group of them, that is made by a call with a title. */
export function testOf(node: SyntaxNode): Identity | undefined {
  const call = node.type === "expression_statement" ? node.firstNamedChild : node;
  if (!call || !/^(function_)?call(_expression)?$/.test(call.type) || !TEST_CALL.test(call.text)) return undefined;
  const title = call.childForFieldName("arguments")?.firstNamedChild?.text;
  const name = `test ${title?.replace(/^["'`]|["'`]$/g, "")}`;
  return title === undefined ? undefined : { kind: "definition", name, defines: [name] };
}

export function isSuite(call: SyntaxNode): boolean {
  const callee = call.text.slice(0, (call.childForFieldName("arguments")?.startIndex ?? 0) - call.startIndex);
  return SUITE_CALL.test(callee) || callee.startsWith("group");
}

function importOf(node: SyntaxNode): Identity | undefined {
  const { text, type } = node;
  // Python refuses it after any other import.
  if (type === "future_import_statement") return { kind: "prelude", name: text, defines: [text] };
  const source = (node.childForFieldName("source") ?? node.childForFieldName("module_name"))?.text;
  const required = /^(?:const|let|var) ([^=]+)= *require\(["']([^"']+)["']\);?$/.exec(text);
  if (required) return imported(`require ${required[2]}`, required[2], required[1]?.match(/[\w$]+(?!\s*:)\b/g) ?? []);
  const isExportList = type === "export_statement" && (source || /^export (type )?\{/.test(text));
  if (!isImport(node) && !isExportList) {
    const called = IMPORT_CALL.exec(text)?.[1];
    return called === undefined ? undefined : imported(called, called, [called]);
  }
  const list = node.descendantsOfType(["named_imports", "export_clause", "use_list", "import_spec_list"])[0];
  const head = list && text.slice(0, list.startIndex - node.startIndex);
  const name = source ? `${text.match(/^\w+( type\b)?/)?.[0]} ${source}` : (head ?? text);
  const bound = boundBy(node);
  return {
    ...imported(name, source ?? node.childForFieldName("path")?.text ?? text, bound.length > 0 ? bound : [text]),
    gathers: Boolean(list) || bound.length > 1,
    // A file's exports may be anywhere in it.
    ...(type === "export_statement" && { kind: "key" }),
  };
}

function imported(name: string, source: string | undefined, defines: string[]): Identity {
  return { kind: "import", name, defines, sortsAs: source?.replace(/["';]/g, "") };
}

/** The names that an import brings into the file. */
function boundBy(node: SyntaxNode): string[] {
  const lastWord = (each: SyntaxNode | null) => /([\w$]+)["'\s;]*$/.exec(each?.text ?? "")?.[1] ?? [];
  switch (node.type) {
    case "import_from_statement":
      return node.childrenForFieldName("name").flatMap(lastWord);
    case "import_statement":
    case "export_statement": {
      const clause = node.namedChildren.find((child) => child?.type === "import_clause");
      const whole = clause?.namedChildren.filter((child) => child?.type !== "named_imports") ?? [];
      const named = node.descendantsOfType(["import_specifier", "export_specifier", "aliased_import"]);
      const names = [...whole, ...named].flatMap(lastWord);
      return node.type === "export_statement" ? names.map((name) => `export ${name}`) : names;
    }
    case "use_declaration":
    case "namespace_use_declaration":
      return node.text.match(/(?<![\w*])(?!self\b|_\b)\w+(?=\s*[,;}])/g) ?? [];
    case "import_spec":
      return /^[_.] /.test(node.text) ? [] : [node.childForFieldName("name")?.text ?? lastWord(node)].flat();
    case "import_declaration":
      return node.text.endsWith(")") ? [] : [lastWord(node)].flat();
    default:
      return [];
  }
}

function definitionIn(node: SyntaxNode, language: Language): Identity | undefined {
  const names = namesIn(node, language);
  const [name] = names;
  if (name === undefined) return undefined;
  // Two new members of an enumeration would each take the next number.
  const isNumbered =
    ENUM_MEMBERS.test(node.type) || /^class \w+\(.*(Enum|Flag)\)/.test(node.parent?.parent?.text ?? "");
  const value = isNumbered ? /=\s*(\S+?);?$/.exec(node.text)?.[1] : undefined;
  return { kind: "definition", name, defines: value && value !== "auto()" ? [...names, `the value ${value}`] : names };
}

function namesIn(node: SyntaxNode, language: Language): string[] {
  const { type } = node;
  if (type === "impl_item") return [node.text.slice(0, node.text.indexOf("{")).trim()];
  if (language.wrappers?.split(" ").includes(type) || /^(expression_statement|var_spec_list)$/.test(type)) {
    const inner = node.namedChildren.flatMap((child) => (child ? namesIn(child, language) : []));
    return /^export default\b/.test(node.text) ? [...inner, "default"] : inner;
  }
  const isSymbol = Object.values(language.symbols).some((list) => list.split(" ").includes(type));
  if (!isSymbol && !MEMBERS.has(type)) return [];
  // Only `module.exports.name = …` and its like define anything by assigning.
  if (type === "assignment_expression" && !/^((module\.)?exports\b|\w+\.prototype\.)/.test(node.text)) return [];
  if (type === "assignment" && !/^(identifier|constant)$/.test(node.childForFieldName("left")?.type ?? "")) return [];
  const name =
    type === "assignment_expression"
      ? node.childForFieldName("left")?.text
      : (definitionOf(node, "class", false)?.name ??
        /[\w$]+/.exec(node.descendantsOfType(DECLARATORS)[0]?.text ?? "")?.[0]);
  return name === undefined ? [] : [name];
}
