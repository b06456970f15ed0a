import { type CodeFile, countUpTo } from "../source.ts";
import { type CodeKind, isLabel } from "../syntax/languages.ts";
import { type CodeSymbol, outlineOf } from "../syntax/outline.ts";

/** What a symbol's own file says of it. */
export interface IndexedNode {
  /** `node:PATH:Symbol.name`, and then `~2` for the second of that name in the file. */
  id: string;
  path: string;
  symbol: string;
  kind: CodeKind;
  startLine: number;
  endLine: number;
  signature: string;
  /** The first line of its comment or docstring. */
  doc: string | null;
  /** Cyclomatic: one more than the decisions in it. */
  complexity: number;
}

export interface HubNode extends IndexedNode {
  lines: number;
  /** Test files that seem to concern it, likeliest first. */
  tests: string[];
  /** Of the lines that can run. Null when no report newer than the file has any. */
  coverage: { covered: number; total: number } | null;
}

const MOST_CHARACTERS = 300;
const DOCSTRING = /^[ru]?("""|''')([\s\S]*?)(?:\1|$)/i;
const COMMENT_MARKS = /^[\s/*#!]+|\*+\/\s*$|<\/?(summary|p)>/g;
const LEADING_ANNOTATIONS = /^(?:(?:@(?!interface)|#?\[).*\n\s*)+/;

export async function nodesIn(source: CodeFile): Promise<IndexedNode[]> {
  const { symbols, branches } = await outlineOf(source);
  const seen = new Map<string, number>();
  return symbols.flatMap((symbol) => {
    if (isLabel(symbol.kind)) return [];
    const ordinal = (seen.get(symbol.symbol) ?? 0) + 1;
    seen.set(symbol.symbol, ordinal);
    return {
      id: `node:${source.path}:${symbol.symbol}${ordinal > 1 ? `~${ordinal}` : ""}`,
      path: source.path,
      symbol: symbol.symbol,
      kind: symbol.kind,
      ...source.linesOf(symbol),
      signature: signatureOf(symbol),
      doc: docOf(symbol),
      complexity: 1 + countUpTo(branches, symbol.end - 1) - countUpTo(branches, symbol.start - 1),
    };
  });
}

function signatureOf({ source, start, end, bodyAt }: CodeSymbol): string {
  const head = source.text.slice(start, Math.min(bodyAt ?? end, start + 2000)).replace(LEADING_ANNOTATIONS, "");
  const written = bodyAt === undefined ? head.replace(/\s*\{\s*\n[\s\S]*/, "") : head;
  return written
    .replace(/\s+/g, " ")
    .replace(/(?<=\() |,? (?=\))|( ?(=>|[=:;]))? ?$/g, "")
    .slice(0, MOST_CHARACTERS);
}

function docOf({ source, comment, bodyAt, end }: CodeSymbol): string | null {
  const body = source.text.slice(bodyAt ?? end, Math.min(end, (bodyAt ?? end) + 1000));
  const lines = (DOCSTRING.exec(body)?.[2] ?? comment).split("\n", 5);
  const first = lines.map((line) => line.replace(COMMENT_MARKS, "").trim()).find(Boolean);
  return first?.slice(0, MOST_CHARACTERS) ?? null;
}
