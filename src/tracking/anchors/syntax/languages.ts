import { extname } from "node:path";

/** A `variable` or `module` has a name and scopes what it holds, but a line inside it does not stand for it. */
export type SymbolKind = "function" | "method" | "class" | "interface" | "type" | "enum" | "module" | "variable";

export interface Language {
  grammar: string;
  /** Code moves only between files of one family. The default is the grammar. */
  family?: string;
  extensions: string;
  /** The node types that define each kind, with spaces between. */
  symbols: Partial<Record<SymbolKind, string>>;
  /** Node types that belong to the one definition inside them, such as `export`. */
  wrappers?: string;
  /** Node types that each add a path through a function, beside `&&` and its like. */
  branches: string;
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
  wrappers: "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration",
  branches:
    "if_statement for_statement for_in_statement while_statement do_statement switch_case catch_clause ternary_expression",
};

const LANGUAGES: Language[] = [
  { ...SCRIPT, grammar: "typescript", extensions: "ts mts cts" },
  { ...SCRIPT, grammar: "tsx", extensions: "tsx" },
  { ...SCRIPT, grammar: "javascript", extensions: "js jsx mjs cjs" },
  {
    grammar: "python",
    extensions: "py pyi",
    symbols: { function: "function_definition", class: "class_definition" },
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
    },
    branches:
      "if_statement for_statement foreach_statement while_statement do_statement case switch_expression_arm catch_clause conditional_expression",
  },
  {
    grammar: "ruby",
    extensions: "rb rake",
    symbols: { function: "method singleton_method", class: "class", module: "module" },
    branches:
      "if unless elsif while until for when rescue conditional if_modifier unless_modifier while_modifier until_modifier",
  },
  {
    grammar: "php",
    extensions: "php",
    symbols: {
      function: "function_definition",
      method: "method_declaration",
      class: "class_declaration trait_declaration",
      interface: "interface_declaration",
      enum: "enum_declaration",
    },
    branches:
      "if_statement else_if_clause for_statement foreach_statement while_statement do_statement case_statement match_conditional_expression catch_clause conditional_expression",
  },
  {
    grammar: "bash",
    extensions: "sh bash",
    symbols: { function: "function_definition" },
    branches: "if_statement elif_clause for_statement c_style_for_statement while_statement case_item",
  },
];

const BY_EXTENSION = new Map(
  LANGUAGES.flatMap((language) => language.extensions.split(" ").map((extension) => [`.${extension}`, language])),
);

export function languageOf(path: string): Language | undefined {
  return BY_EXTENSION.get(extname(path).toLowerCase());
}

/** Files that are not parsed are all of one family. */
export function familyOf(path: string): string {
  const language = languageOf(path);
  return language?.family ?? language?.grammar ?? "text";
}
