import { groupBy } from "../../../model/group-by.ts";
import type { SymbolClues } from "../fingerprint.ts";
import { signatureOf } from "../follow/likeness.ts";
import { densestShare, type Mark, markOf, resemblance } from "../sample.ts";
import { memoised, ranked, type Scored, wordsOf } from "../similarity.ts";
import { type CodeFile, holds } from "../source.ts";
import { isLabel } from "../syntax/languages.ts";
import { type CodeOutline, type CodeSymbol, isCallable, outlineOf } from "../syntax/outline.ts";

/** What a search knows of the symbol that it is for. */
export type Wanted = Pick<SymbolClues, "sample" | "lineCount" | "marks">;

/** A symbol that may be the wanted one. Its score is its resemblance. */
export interface Suspect extends Scored<CodeSymbol> {
  marks: SymbolClues["marks"];
  /** Tells it from all other symbols for as long as it is not renamed or moved. */
  identity: Mark;
  atHome: boolean;
}

const MOST_FILES_PARSED = 12;
const LEAD_WORDS = 6;
const LEAST_SHARE = 0.3;
/** With less than this in common, a symbol of another name is no suspect. */
const FAINT = 0.35;

/** The names on either side of each symbol, among those with the same parent. */
const neighboursIn = memoised(({ symbols }: CodeOutline) => {
  const families = [...groupBy(symbols, ({ parent }) => parent).values()];
  return new Map(
    families.flatMap((family) => family.map((each, at) => [each, [family[at - 1]?.name, family[at + 1]?.name]])),
  );
});

export function marksOf(symbol: CodeSymbol, outline: CodeOutline): SymbolClues["marks"] {
  const [before = "", after = ""] = neighboursIn(outline).get(symbol) ?? [];
  const { text } = symbol.source;
  return {
    sort: sortOf(symbol),
    name: markOf(symbol.name),
    symbol: markOf(symbol.symbol),
    parameters: markOf(signatureOf(symbol)),
    before: markOf(before),
    after: markOf(after),
    lead: markOf(
      wordsOf(text.slice(Math.max(0, symbol.start - 400), symbol.start))
        .slice(-LEAD_WORDS)
        .join(" "),
    ),
  };
}

function sortOf(symbol: CodeSymbol): Mark {
  return markOf(
    isCallable(symbol) ? "function" : isLabel(symbol.kind) || symbol.kind === "variable" ? symbol.kind : "type",
  );
}

/**
 * The symbols with the wanted name, place or code, in its own file and in the likeliest others. The same search is
 * made when an anchor is, so that what it finds then is known later not to be the anchor's code.
 */
export async function suspectsIn(
  wanted: Wanted,
  name: string,
  home: CodeFile | undefined,
  others: CodeFile[],
): Promise<Suspect[]> {
  const mention = new RegExp(`(?<![\\w$])${name.replace(/[^\w\s]/g, "\\$&")}(?![\\w$])`);
  const ranking = ranked(others, (source) => {
    const share = densestShare(wanted.sample, source, 2 * wanted.lineCount + 2);
    return share + (share >= LEAST_SHARE / 2 && mention.test(source.text) ? 0.3 : 0);
  });
  const likely = ranking.filter(({ score }) => score >= LEAST_SHARE).slice(0, MOST_FILES_PARSED);
  const suspects: Suspect[] = [];
  for (const source of [...(home ? [home] : []), ...likely.map(({ item }) => item)]) {
    const outline = await outlineOf(source);
    const atHome = source === home;
    for (const symbol of outline.symbols) {
      // The name may not have been stored whole.
      const isNamed = symbol.name === name || (atHome && markOf(symbol.symbol) === wanted.marks.symbol);
      if (!isNamed && sortOf(symbol) !== wanted.marks.sort) continue;
      const score = resemblance(wanted.sample, symbol);
      if (!isNamed && score < FAINT && !(atHome && isInPlace(symbol, outline, wanted))) continue;
      const marks = marksOf(symbol, outline);
      const identity = identityOf(symbol, marks, atHome ? "" : source.path);
      suspects.push({ item: symbol, score, marks, identity, atHome });
    }
  }
  return suspects.sort((a, b) => b.score - a.score);
}

/** It is beside one of the wanted symbol's neighbours, and is not the other one. */
function isInPlace(symbol: CodeSymbol, outline: CodeOutline, { marks }: Wanted): boolean {
  const [before, after] = (neighboursIn(outline).get(symbol) ?? []).map((name) => markOf(name ?? ""));
  const name = markOf(symbol.name);
  return (before === marks.before && name !== marks.after) || (after === marks.after && name !== marks.before);
}

/** `path` is empty for the anchor's own file, so that its symbols are still known when it is renamed. */
export function identityOf({ symbol }: CodeSymbol, { parameters }: SymbolClues["marks"], path: string): Mark {
  return markOf(`${path} ${symbol} ${parameters}`);
}

export function isNested(a: CodeSymbol, b: CodeSymbol): boolean {
  return a.source === b.source && (holds(a, b) || holds(b, a));
}
