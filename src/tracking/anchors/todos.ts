import { splitNul, tryGit } from "../../platform/git/git.ts";
import { type CodeFile, type CodePlace, type Range, unlessUnreadable } from "./source.ts";
import { languageIn } from "./syntax/languages.ts";
import { canParse, outlineOf, withSymbol } from "./syntax/outline.ts";
import type { WorkingTree } from "./working-tree.ts";

export interface Todo {
  marker: "TODO" | "FIXME";
  /** What follows the marker, with the lines that carry it on. */
  text: string;
  /** Its whole lines. */
  place: CodePlace;
}

/** The marker must open its line of the comment: "the TODO list" is prose. */
const MARKED = /^(?:[\s/*#;!<%@-]|\d\.)*(TODO|FIXME)(?![\w-]*\w)(?:\([^)]*\))?[\s:.!-]*(.*)$/;
const COMMENT_END = /\s*(\*+\/|-->).*$/;
const COMMENT_START = /^\s*(?:\/\/+!?|#+|\*+|--|;+)?\s*/;
/** A line of code that was commented out, or a word to a tool. Prose may name `a.call()`, but does not open with one. */
const NOT_PROSE = new RegExp(
  [
    /^(?:(?:eslint|tslint|stylelint|prettier|biome|deno|swiftlint|jshint|oxlint)[-: ]|(?:istanbul|[cv]8) ignore|no(?:qa|lint|sec|inspection)\b)/,
    /^(?:pylint|mypy|pyright|ruff|rubocop|type|pragma|fmt|isort|go|lint|phpcs|cspell):|^shellcheck \w+=|^clang-format o/,
    /^(?:(?:const|let|var|val|local|return|await|throw|raise|new|yield|assert) )*[\w$.:>[\]-]+(?:<.*>)?(?:!?\((?![^()]*\),? \w)| ?[-+*|:]?= ?[^=])/,
    /^(?:def|fn|func|function|class) \w+ ?[(:{]|^import [\w.]+$|^(?:from [\w.]+ import|import .* from ["'])|^return \S+$/,
    /^(?:if|for|while|elif|else|with|try)\b.*(?:[=<>(].*:|^\w+:)$|(?:[{}]|[)\]];|=>|\w\()$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const MOST_LINES = 6;
/** Where there is no parser to ask. In prose, `#` opens a heading and code is only quoted. */
const PLAIN_COMMENT = /(?<=^|\s)(?:\/\/|#|--\s|;).*|\/\*[\s\S]{0,4000}?\*\/|<!--[\s\S]{0,4000}?-->/gm;
const PROSE_COMMENT = /^(```|~~~)[\s\S]*?^\1|`.*?`|(?<comment><!--[\s\S]{0,4000}?-->)/gm;

/** The TODO and FIXME comments under these paths, in files that git does not ignore. */
export async function findTodos(tree: WorkingTree, pathspecs: string[]): Promise<Todo[]> {
  const args = ["grep", "--untracked", "--no-color", "-lIzw", "-e", "TODO", "-e", "FIXME", "--", ...pathspecs];
  const todos: Todo[] = [];
  for (const path of splitNul((await tryGit(tree.root, args)).stdout)) {
    const source = unlessUnreadable(() => tree.read(path));
    if (source?.path === path) todos.push(...(await todosIn(source)));
  }
  return todos;
}

async function todosIn(source: CodeFile): Promise<Todo[]> {
  const said = new Map<number, { text: string; alone: boolean }>();
  for (const { start, end } of await commentsIn(source)) {
    const first = source.lineAt(start);
    const alone = source.text.slice(source.rangeOfLines(first, first).start, start).trim() === "";
    for (const [index, text] of source.text.slice(start, end).trimEnd().split("\n").entries()) {
      if (!MARKED.test(said.get(first + index)?.text ?? "")) {
        said.set(first + index, { text: text.replace(COMMENT_END, ""), alone: alone || index > 0 });
      }
    }
  }

  const todos: Todo[] = [];
  for (const [line, { text, alone }] of said) {
    const [, marker, opening = ""] = MARKED.exec(text) ?? [];
    if (marker !== "TODO" && marker !== "FIXME") continue;
    const parts = [opening];
    for (let next = said.get(line + 1); alone && next?.alone && parts.length < MOST_LINES; ) {
      const more = next.text.replace(COMMENT_START, "");
      const carriesOn = parts.join("") === "" ? /^\p{L}/u : /^\p{Ll}/u;
      if (MARKED.test(next.text) || !carriesOn.test(more) || NOT_PROSE.test(more) || /[.;{}]$/.test(parts.at(-1) ?? ""))
        break;
      next = said.get(line + parts.push(more));
    }
    const place = { source, ...source.rangeOfLines(line, line + parts.length - 1) };
    todos.push({
      marker,
      text: parts.join(" ").trim(),
      place: await withSymbol(place),
    });
  }
  return todos;
}

async function commentsIn(source: CodeFile): Promise<Range[]> {
  const prose = /\.(md|mdx|markdown|rst|txt)$/i.test(source.path);
  if (canParse(source) && !prose && !languageIn(source)?.inScriptTags) return (await outlineOf(source)).comments;
  return [...source.text.matchAll(prose ? PROSE_COMMENT : PLAIN_COMMENT)]
    .filter(({ groups }) => !prose || groups?.comment)
    .map(({ 0: text, index }) => ({ start: index, end: index + text.length }));
}
