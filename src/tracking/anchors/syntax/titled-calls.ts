import type { SymbolDefinition } from "./definitions.ts";
import type { SyntaxNode } from "./parser.ts";

const VERBS = "get|post|put|patch|delete|head|options";
/** Only calls that are known to take a title: the text that another takes could be a password. */
const TAKES_TITLE = `${VERBS}|all|any|use|route|handle|handlefunc|on|command|task|namespace|run|bench|property|feature|scenario|suite|specify|group|should|given|when|then|testwidgets|shared_examples|[fx]?(?:it|test|describe|context)`;
const MODIFIERS = String.raw`(?:\.(?:only|skip|todo|concurrent|serial|fails)|\.(?:each|for|skipIf|runIf)[(\x60][\s\S]{0,4000}?[)\x60](?=\())*`;
const QUOTED = String.raw`\s*\(?\s*(?<quote>["'\x60])(?<title>(?:\\.|(?!\k<quote>).)+)\k<quote>`;
/** As in Ruby's `describe Cart do` and `task :build do`. */
const BARE = String.raw` :?(?<word>[\w:.]+)(?=,| do\b| =>)`;
const HEAD = new RegExp(
  String.raw`(?:await )?(?:[\w$]+(?:\.|::|->))*(?<callee>${TAKES_TITLE})${MODIFIERS}(?:${QUOTED}|${BARE})`,
  "iy",
);
const ROUTE = new RegExp(`^(${VERBS})$`, "i");
const BODIES =
  "arrow_function function_expression func_literal anonymous_function function_definition lambda_literal do_block block";

/** A test, a route handler or the like: a call with a title and a body. A route is named as `GET /users` is. */
export function titledCall(node: SyntaxNode, text: string): SymbolDefinition | undefined {
  HEAD.lastIndex = node.startIndex;
  const { callee = "", title, word } = HEAD.exec(text)?.groups ?? {};
  const name = title?.replace(/\\(?=["'`])/g, "") ?? word;
  const bodyAt = HEAD.lastIndex;
  const isRoute = ROUTE.test(callee);
  if (!name || (isRoute && !name.startsWith("/"))) return undefined;
  if (node.descendantsOfType(BODIES.split(" ")).length === 0) return undefined;
  return {
    kind: "block",
    name: isRoute ? `${callee.toUpperCase()} ${name}` : name,
    nameAt: bodyAt - 1,
    parameters: "",
    bodyAt,
  };
}
