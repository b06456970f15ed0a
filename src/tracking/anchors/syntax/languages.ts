import { basename, extname } from "node:path";
import type { CodeFile } from "../source.ts";

/** A `variable` or `module` has a name and scopes what it holds, but a line inside it does not stand for it. */
export type CodeKind = "function" | "method" | "class" | "interface" | "type" | "enum" | "module" | "variable";

/** What is known by a label, which no code refers to. A `block` is a test, a route handler, a CSS rule or the like. */
export type LabelKind = "block" | "key" | "section";

export type SymbolKind = CodeKind | LabelKind;

export interface Language {
  grammar: string;
  /** Code moves only between files of one family. The default is the grammar. */
  family?: string;
  extensions: string;
  /** For a file with none of those: its whole name, or the program that its first line names. */
  aliases?: RegExp;
  /** Only what is between `<script>` tags is in this language. */
  inScriptTags?: boolean;
  /** The node types that define each kind, with spaces between. */
  symbols: Partial<Record<SymbolKind, string>>;
  /** Node types that may be a call with a title and a body, as a test or a route is. */
  calls?: string;
  /** Node types that belong to the one definition inside them, such as `export`. */
  wrappers?: string;
  /** Node types that each add a path through a function, beside `&&` and its like. Data and prose have none. */
  branches?: string;
}

const SCRIPT = {
  family: "script",
  symbols: {
    function: "function_declaration generator_function_declaration function_signature",
    method: "method_definition method_signature abstract_method_signature",
    class: "class_declaration abstract_class_declaration",
    interface: "interface_declaration",
    type: "type_alias_declaration",
    enum: "enum_declaration",
    module: "internal_module",
    variable:
      "variable_declarator field_definition public_field_definition pair assignment_expression export_statement",
  },
  calls: "expression_statement",
  wrappers: "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration",
  branches:
    "if_statement for_statement for_in_statement while_statement do_statement switch_case catch_clause ternary_expression",
};

const LANGUAGES: Language[] = [
  { ...SCRIPT, grammar: "typescript", extensions: "ts mts cts", aliases: /^(deno|bun|tsx|ts-node)$/ },
  { ...SCRIPT, grammar: "tsx", extensions: "tsx" },
  { ...SCRIPT, grammar: "javascript", extensions: "js jsx mjs cjs", aliases: /^(node|nodejs|zx)$/ },
  { ...SCRIPT, grammar: "typescript", extensions: "vue svelte", inScriptTags: true },
  {
    grammar: "python",
    extensions: "py pyi",
    aliases: /^(python|pypy|uv)$/,
    symbols: { function: "function_definition", class: "class_definition", variable: "assignment" },
    wrappers: "decorated_definition",
    branches:
      "if_statement elif_clause for_statement while_statement except_clause case_clause conditional_expression for_in_clause if_clause",
  },
  {
    grammar: "go",
    extensions: "go",
    symbols: {
      function: "function_declaration",
      method: "method_declaration",
      type: "type_spec type_alias",
      variable: "var_spec const_spec",
    },
    calls: "expression_statement",
    wrappers: "type_declaration var_declaration const_declaration",
    branches: "if_statement for_statement expression_case type_case communication_case",
  },
  {
    grammar: "rust",
    extensions: "rs",
    symbols: {
      function: "function_item function_signature_item macro_definition",
      class: "impl_item",
      interface: "trait_item",
      type: "struct_item union_item type_item",
      enum: "enum_item",
      module: "mod_item",
      variable: "const_item static_item",
    },
    branches: "if_expression for_expression while_expression match_arm",
  },
  {
    grammar: "java",
    extensions: "java",
    symbols: {
      method:
        "method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration",
      class: "class_declaration record_declaration",
      interface: "interface_declaration annotation_type_declaration",
      enum: "enum_declaration",
      variable: "field_declaration enum_constant",
    },
    branches:
      "if_statement for_statement enhanced_for_statement while_statement do_statement case catch_clause ternary_expression",
  },
  {
    grammar: "cpp",
    extensions: "c h cc cpp cxx hh hpp hxx",
    symbols: {
      function: "function_definition preproc_function_def",
      class: "class_specifier",
      type: "struct_specifier union_specifier type_definition alias_declaration",
      enum: "enum_specifier",
      module: "namespace_definition",
      variable: "preproc_def declaration field_declaration enumerator",
    },
    wrappers: "template_declaration",
    branches:
      "if_statement for_statement for_range_loop while_statement do_statement case catch_clause conditional_expression",
  },
  {
    grammar: "c-sharp",
    extensions: "cs",
    symbols: {
      function: "local_function_statement",
      method:
        "method_declaration constructor_declaration destructor_declaration operator_declaration property_declaration",
      class: "class_declaration record_declaration",
      interface: "interface_declaration",
      type: "struct_declaration delegate_declaration",
      enum: "enum_declaration",
      variable: "field_declaration enum_member_declaration",
    },
    branches:
      "if_statement for_statement foreach_statement while_statement do_statement case switch_expression_arm catch_clause conditional_expression",
  },
  {
    grammar: "ruby",
    extensions: "rb rake",
    aliases: /^(ruby|Gemfile|Rakefile)$/,
    symbols: { function: "method singleton_method", class: "class", module: "module", variable: "assignment" },
    calls: "call",
    branches:
      "if unless elsif while until for when rescue conditional if_modifier unless_modifier while_modifier until_modifier",
  },
  {
    grammar: "php",
    extensions: "php",
    aliases: /^php$/,
    symbols: {
      function: "function_definition",
      method: "method_declaration",
      class: "class_declaration trait_declaration",
      interface: "interface_declaration",
      enum: "enum_declaration",
      variable: "const_element enum_case property_declaration function_call_expression",
    },
    calls: "expression_statement",
    branches:
      "if_statement else_if_clause for_statement foreach_statement while_statement do_statement case_statement match_conditional_expression catch_clause conditional_expression",
  },
  {
    grammar: "bash",
    extensions: "sh bash",
    aliases: /^(ba|da|k|a)?sh$/,
    symbols: { function: "function_definition", variable: "variable_assignment" },
    branches: "if_statement elif_clause for_statement c_style_for_statement while_statement case_item",
  },
  {
    grammar: "kotlin",
    extensions: "kt kts",
    symbols: {
      function: "function_declaration secondary_constructor",
      class: "class_declaration object_declaration",
      type: "type_alias",
      variable: "property_declaration enum_entry",
    },
    calls: "call_expression",
    branches: "if_expression for_statement while_statement do_while_statement when_entry catch_block",
  },
  {
    grammar: "swift",
    extensions: "swift",
    aliases: /^swift$/,
    symbols: {
      function:
        "function_declaration protocol_function_declaration init_declaration deinit_declaration subscript_declaration",
      class: "class_declaration",
      interface: "protocol_declaration",
      type: "typealias_declaration",
      variable: "property_declaration enum_entry",
    },
    calls: "call_expression",
    branches:
      "if_statement guard_statement for_statement while_statement repeat_while_statement switch_entry catch_block ternary_expression",
  },
  {
    grammar: "scala",
    extensions: "scala sc sbt",
    aliases: /^scala$/,
    symbols: {
      function: "function_definition function_declaration",
      class: "class_definition object_definition",
      interface: "trait_definition",
      type: "type_definition",
      enum: "enum_definition",
      variable: "val_definition var_definition given_definition",
    },
    calls: "call_expression infix_expression",
    branches: "if_expression for_expression while_expression case_clause",
  },
  {
    grammar: "elixir",
    extensions: "ex exs",
    aliases: /^elixir$/,
    symbols: { function: "call", variable: "unary_operator" },
    calls: "call",
    branches: "stab_clause",
  },
  {
    grammar: "dart",
    extensions: "dart",
    aliases: /^dart$/,
    symbols: {
      function:
        "function_signature getter_signature setter_signature constructor_signature constant_constructor_signature factory_constructor_signature operator_signature",
      class: "class_definition mixin_declaration extension_declaration",
      type: "type_alias",
      enum: "enum_declaration",
      variable: "static_final_declaration initialized_identifier enum_constant",
    },
    calls: "expression_statement",
    branches:
      "if_statement for_statement while_statement do_statement switch_statement_case catch_clause conditional_expression",
  },
  {
    grammar: "lua",
    extensions: "lua",
    aliases: /^(lua|luajit)$/,
    symbols: { function: "function_declaration", variable: "assignment_statement field" },
    calls: "function_call",
    wrappers: "variable_declaration",
    branches: "if_statement elseif_statement for_statement while_statement repeat_statement",
  },
  { grammar: "hcl", extensions: "tf tfvars hcl", symbols: { block: "block", key: "attribute object_elem tuple" } },
  {
    grammar: "yaml",
    extensions: "yaml yml",
    symbols: { key: "block_mapping_pair flow_pair block_sequence_item flow_sequence" },
  },
  { grammar: "json", extensions: "json jsonc", symbols: { key: "pair object" } },
  {
    grammar: "css",
    extensions: "css",
    symbols: { block: "rule_set media_statement supports_statement keyframes_statement at_rule", key: "declaration" },
  },
  { grammar: "markdown", extensions: "md mdx markdown", symbols: {} },
];

const BY_EXTENSION = new Map(
  LANGUAGES.flatMap((language) => language.extensions.split(" ").map((extension) => [`.${extension}`, language])),
);

export function languageOf(path: string): Language | undefined {
  return BY_EXTENSION.get(extname(path).toLowerCase());
}

/** By its extension, its name or its first line. */
export function languageIn({ path, text }: CodeFile): Language | undefined {
  const program = /^#!\s*\S*?([a-z-]+)[\d.]*(?<!env)(?:\s|$)|^#!\s*\S*env\s+(?:(?:-\S+|\w+=\S*)\s+)*([a-z-]+)/.exec(
    text,
  );
  const alias = program?.[1] ?? program?.[2] ?? (/^[A-Z]/.test(basename(path)) ? basename(path) : "");
  return languageOf(path) ?? LANGUAGES.find(({ aliases }) => aliases?.test(alias));
}

export function isProgram(language: Language | undefined): language is Language {
  return language?.branches !== undefined;
}

/** All that its extension does not show to be a program is of one family. */
export function familyOf(path: string): string {
  const language = languageOf(path);
  return isProgram(language) ? (language.family ?? language.grammar) : "text";
}

export function isLabel(kind: SymbolKind): kind is LabelKind {
  return kind === "block" || kind === "key" || kind === "section";
}
