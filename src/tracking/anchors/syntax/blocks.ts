import type { CodeFile, CodePlace } from "../source.ts";

const MOST_LINES = 5000;
/** Brackets in these do not count. */
const QUOTED = /"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|\/\*.*?\*\/|(?:^|\s)(?:\/\/|#\s).*/g;
/** Its indentation says nothing. */
const OUT_OF_LINE = /^\s*$|^#\s*(?:if|ifn?def|elif|else|endif|define|undef|pragma)\b/;
const CLOSER = /^\s*(?:(?:end\w*|fi|done|esac)\b|[)\]}]|<\/|\/?>)/i;
const TABLE_HEADER = /^\[\[?[^\]]+\]\]?\s*(?:[#;].*)?$/;
const HAS_TABLES = /\.(toml|ini|cfg|conf|service)$|(^|\/)\.(editorconfig|git\w+)$/i;

/** The block that a line opens in any text, by its brackets, its indentation or its `[table]`. */
export function blockOpenedBy(source: CodeFile, line: number): CodePlace | undefined {
  const last = Math.min(source.lineCount, line + MOST_LINES);
  const { start, end } = source.rangeOfLines(line, last);
  const lines = source.text.slice(start, end).split("\n");
  const isTable = HAS_TABLES.test(source.path) && TABLE_HEADER.test(lines[0] ?? "");
  const more = isTable ? restOfTable(lines) : restOfBlock(lines);
  return more > 0 ? { source, ...source.rangeOfLines(line, line + more) } : undefined;
}

/** How many more brackets a text opens than it closes. */
export function bracketsLeftOpen(text: string): number {
  const bare = text
    .replace(/\/\*[\s\S]*?\*\//g, "")
    .split("\n")
    .map((line) => line.replace(QUOTED, ""))
    .join("");
  return (bare.match(/[([{]/g)?.length ?? 0) - (bare.match(/[)\]}]/g)?.length ?? 0);
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** Brackets are easily miscounted, so a brace that lines up with the first line settles it. */
function restOfBlock(lines: string[]): number {
  const indented = restOfIndent(lines);
  const linesUp =
    indented > 0 && lines[indented]?.trim() === "}" && indentOf(lines[indented] ?? "") === indentOf(lines[0] ?? "");
  return linesUp ? indented : Math.max(indented, restOfBrackets(lines));
}

function restOfBrackets(lines: string[]): number {
  let open = 0;
  for (const [index, line] of lines.entries()) {
    open += bracketsLeftOpen(index === 0 ? line.replace(/^[\s)\]}]+/, "") : line);
    // The brace may stand on a line of its own.
    if (open <= 0 && (lines[index + 1]?.trim() !== "{" || /[,;]$/.test(line))) return index;
  }
  return 0;
}

function restOfIndent(lines: string[]): number {
  const indent = indentOf(lines[0] ?? "");
  let last = 0;
  for (const [index, line] of lines.entries()) {
    if (index === 0 || OUT_OF_LINE.test(line)) continue;
    // YAML lets a key's list start in the key's own column.
    const isItem = /:\s*$/.test(lines[0] ?? "") && !/^\s*- /.test(lines[0] ?? "") && line.startsWith("- ", indent);
    if (indentOf(line) > indent || isItem) last = index;
    else return last > 0 && indentOf(line) === indent && CLOSER.test(line) ? index : last;
  }
  return last;
}

function restOfTable(lines: string[]): number {
  const next = lines.findIndex((line, index) => index > 0 && TABLE_HEADER.test(line));
  return lines.slice(0, next < 0 ? undefined : next).findLastIndex((line) => !/^\s*([#;]|$)/.test(line));
}
