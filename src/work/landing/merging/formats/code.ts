import type { Language } from "../../../../tracking/anchors/syntax/languages.ts";
import { parse, type SyntaxNode } from "../../../../tracking/anchors/syntax/parser.ts";
import { firstLine, type Identity, type Reader, type Reading } from "../entries.ts";
import { identityOf, isImport, isSuite, testOf, types } from "./code-identity.ts";
import { aboveComments, lineBefore, partsOf, type Span, type SpanList, trimmedEnd } from "./spans.ts";

/** Hold definitions, one after another. */
const BODIES = types(`class_body declaration_list field_declaration_list interface_body object_type interface_type
  enum_body_declarations import_spec_list var_spec_list preproc_ifdef`);
/** Hold either definitions or statements, by what they belong to. */
const BLOCKS = types("block statement_block body_statement compound_statement statement_list");
const SCOPES = types("class_definition class module singleton_class internal_module namespace_definition");
/** Hold named things with commas between. */
const NAME_LISTS = types(`named_imports export_clause use_list object dictionary hash enum_body enum_variant_list
  enumerator_list enum_member_declaration_list`);
const ARRAYS = types("array list tuple literal_value array_expression array_creation_expression");
const FUNCTIONS =
  /function|^method$|^(method|constructor)_(definition|declaration)$|lambda|closure|^func_literal$|^do_block$/;
/** Spares looking through most tests. */
const MAY_LIST_CASES = /\.(Run|each|for)\(|\b(it|test)\(|\[\]struct|(cases|tests|examples)\w*(: .*)? *:?=/i;
/** Belong to the entry after them. */
const PREFIXES = types("decorator attribute_item");
/** Belong to the entry before them. */
const SUFFIXES = types("; : heredoc_body");

const MOST_RECENT = 16;

/** One merge's result is a side of the next, and often the base of a later one. */
const recent = new Map<string, Promise<Reading | undefined>>();

/** Reads definitions, imports, tests and keys. The body of a function is one thing, except for the cases that a test lists. */
export function codeReader(language: Language, holdsTests: boolean): Reader {
  return (text) => {
    const key = `${language.grammar} ${holdsTests} ${text}`;
    const reading = recent.get(key) ?? readCode(text, language, holdsTests);
    recent.delete(key);
    recent.set(key, reading);
    for (const oldest of [...recent.keys()].slice(0, -MOST_RECENT)) recent.delete(oldest);
    return reading;
  };
}

function readCode(text: string, language: Language, holdsTests: boolean): Promise<Reading | undefined> {
  return parse(language, text, (root) => {
    if (root.type === "ERROR") return undefined;
    const top = new CodeCutter(text, language, holdsTests).list(root, childrenOf(root));
    const faults = root.hasError ? 1 + root.descendantsOfType("ERROR").length : 0;
    return { parts: partsOf(text, [{ ...top, start: 0, end: text.length }]), faults };
  });
}

class CodeCutter {
  readonly #text: string;
  readonly #language: Language;
  readonly #holdsTests: boolean;

  constructor(text: string, language: Language, holdsTests: boolean) {
    this.#text = text;
    this.#language = language;
    this.#holdsTests = holdsTests;
  }

  /** Takes these children of a node for entries. In a test's body, only the tests within it stand alone. */
  list(
    parent: SyntaxNode,
    children: SyntaxNode[],
    identify = (node: SyntaxNode): Identity => identityOf(node, this.#language),
    isLocal = false,
  ): SpanList {
    const spans: Span[] = [];
    let prefixed: number | undefined;
    for (const node of children) {
      const [last, end] = [spans.at(-1), trimmedEnd(this.#text, node.endIndex)];
      if (PREFIXES.has(node.type)) prefixed ??= node.startIndex;
      else if (SUFFIXES.has(node.type) && last) last.end = end;
      else if (node.isNamed && !/comment$|^line_continuation$/.test(node.type)) {
        spans.push({ start: prefixed ?? node.startIndex, end, lists: this.#listsIn(node, isLocal), ...identify(node) });
        prefixed = undefined;
      }
    }
    const closer = /^([)\]}]|#endif)$/.test(parent.lastChild?.type ?? "") ? parent.lastChild : undefined;
    const first = (children[0] ?? closer)?.startIndex ?? 0;
    const start = (!closer && BLOCKS.has(parent.type) ? aboveComments : trimmedEnd)(this.#text, first);
    return { start, end: closer?.startIndex ?? parent.endIndex, spans, label: lineBefore(this.#text, start).trim() };
  }

  #listsIn(node: SyntaxNode, isLocal: boolean): SpanList[] {
    const own = this.#ownList(node, isLocal);
    if (own) return [own];
    const isFunction = FUNCTIONS.test(node.type) && node.type !== "function_call_expression";
    if (isFunction && !(this.#holdsTests && MAY_LIST_CASES.test(node.text)) && !isSuiteBody(node)) return [];
    return childrenOf(node).flatMap((child) =>
      child.childCount > 0 ? this.#listsIn(child, isLocal || (isFunction && !isSuiteBody(node))) : [],
    );
  }

  #ownList(node: SyntaxNode, isLocal: boolean): SpanList | undefined {
    const { type, parent } = node;
    const named = (each: SyntaxNode) => this.#member(each);
    if (type === "import_from_statement") return this.#commas(node, childrenAfter(node, "import"), named);
    if (ARRAYS.has(type)) return this.#array(node);
    if (BLOCKS.has(type)) {
      const inner = withinBrackets(node);
      if (inner[0]?.type === "statement_list") return undefined;
      const holdsImports =
        !isLocal && inner.length > 0 && inner.every((each) => isImport(each) || each.type === "comment");
      if (SCOPES.has(parent?.type ?? "") || isSuiteBody(parent) || holdsImports) return this.list(node, inner);
      const step = (each: SyntaxNode): Identity =>
        testOf(each) ?? { kind: "other", name: firstLine(each.text), defines: [] };
      return inner.some(testOf) ? this.list(node, inner, step, true) : undefined;
    }
    if (isLocal) return undefined;
    if (type === "preproc_ifdef") return this.list(node, childrenOf(node).slice(2, -1));
    if (/^(const|var|type)_declaration$/.test(type) && node.child(1)?.type === "(")
      return this.list(node, withinBrackets(node));
    const hasCommas = type === "field_declaration_list" && this.#language.grammar === "rust";
    if (NAME_LISTS.has(type) || hasCommas || (type === "object_pattern" && /= *require\(/.test(parent?.text ?? ""))) {
      const inner = withinBrackets(node);
      const methods = inner.findIndex((child) => child.type === "enum_body_declarations");
      return this.#commas(node, methods < 0 ? inner : inner.slice(0, methods), named, inner[methods]?.startIndex);
    }
    return BODIES.has(type) ? this.list(node, withinBrackets(node)) : undefined;
  }

  /** The order of an array may matter. It does not in `__all__`, in a Go map, or in a table of a test's cases. */
  #array(node: SyntaxNode): SpanList | undefined {
    const inner = withinBrackets(node);
    const owner = node.parent?.text ?? "";
    if (/^(__all__\b|map\[)/.test(owner)) return this.#commas(node, inner, (each) => this.#member(each));
    const { startIndex } = (node.type === "literal_value" && node.parent) || node;
    const before = this.#text.slice(Math.max(0, startIndex - 200), startIndex);
    const isTable =
      /(parametrize\([^()[\]]*(\([^()]*\)[\s,]*)?|\.(each|for)\(\s*|(cases|tests|examples)\w*(: .*)? *:?= *)$/i.test(
        before,
      ) || /^\[\]struct\b/.test(owner);
    if (!this.#holdsTests || !isTable) return undefined;
    return this.#commas(node, inner, ({ text }) => ({ kind: "item", name: text, defines: [text] }), undefined, false);
  }

  #commas(
    parent: SyntaxNode,
    children: SyntaxNode[],
    identify: (node: SyntaxNode) => Identity,
    end?: number,
    isDeep = true,
  ): SpanList {
    const list = this.list(parent, children, identify);
    return {
      ...list,
      end: end ?? list.end,
      separator: ",",
      spans: isDeep ? list.spans : list.spans.map((span) => ({ ...span, lists: [] })),
    };
  }

  /** A name in a list, or a key with its value. What is spread into an object may override its neighbours. */
  #member(node: SyntaxNode): Identity {
    if (/spread|splat|rest_pattern/.test(node.type)) return { kind: "other", name: node.text, defines: [] };
    const key = node.childForFieldName("key") ?? (node.type === "keyed_element" ? node.firstNamedChild : undefined);
    const defined = key ? undefined : identityOf(node, this.#language);
    if (defined?.kind === "definition") return defined;
    const name = (key ?? node).text.replace(/^(["'])(.*)\1$/, "$2");
    return { kind: "key", name, defines: [name], sortsAs: name.replace(/^type /, "") };
  }
}

/** Whether this function is the one given to `describe` or its like. */
function isSuiteBody(node: SyntaxNode | null): boolean {
  if (!node || !FUNCTIONS.test(node.type)) return false;
  const call = node.type === "do_block" ? node.parent : node.parent?.parent;
  return Boolean(call && /^call(_expression)?$/.test(call.type) && isSuite(call));
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  return node.children.filter((child) => child !== null);
}

function childrenAfter(node: SyntaxNode, keyword: string): SyntaxNode[] {
  const children = childrenOf(node);
  return node.lastChild?.type === ")"
    ? withinBrackets(node)
    : children.slice(children.findIndex(({ type }) => type === keyword) + 1);
}

/** All its children, if it has no brackets. */
function withinBrackets(node: SyntaxNode): SyntaxNode[] {
  const children = childrenOf(node);
  const open = children.findIndex(({ type }) => /^[{([]$/.test(type));
  return open < 0 ? children : children.slice(open + 1, -1);
}
