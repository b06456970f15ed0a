import { groupBy } from "../../../model/group-by.ts";
import { memoised, ranked } from "../similarity.ts";
import { type CodeFile, textOf } from "../source.ts";
import { type CodeSymbol, outlineOf } from "../syntax/outline.ts";
import { likeness, sameSort, scopeOf, signatureOf } from "./likeness.ts";

/** The symbols of two versions of a file, matched where there is no doubt. */
export interface Pairing {
  kept: Map<CodeSymbol, CodeSymbol>;
  removed: CodeSymbol[];
  added: CodeSymbol[];
}

const MOST_TWINS_COMPARED = 50;
const pairingsFrom = memoised((_before: CodeFile) => new WeakMap<CodeFile, Pairing>());

/** A symbol is kept if it has the same name, scope and parameters. */
export async function pairSymbols(before: CodeFile | undefined, after: CodeFile | undefined): Promise<Pairing> {
  const known = before && after && pairingsFrom(before).get(after);
  if (known) return known;
  const olds = before ? (await outlineOf(before)).symbols : [];
  const news = after ? (await outlineOf(after)).symbols : [];
  const pairing: Pairing = { kept: new Map(), removed: olds, added: news };
  pairBy(pairing, (symbol) => `${symbol.symbol} ${signatureOf(symbol)}`);
  if (before && after) pairingsFrom(before).set(after, pairing);
  return pairing;
}

function pairBy(pairing: Pairing, keyOf: (symbol: CodeSymbol) => string): void {
  const news = groupBy(pairing.added, keyOf);
  for (const [key, olds] of groupBy(pairing.removed, keyOf)) pairTwins(pairing.kept, olds, news.get(key) ?? []);
  const taken = new Set(pairing.kept.values());
  pairing.removed = pairing.removed.filter((symbol) => !pairing.kept.has(symbol));
  pairing.added = pairing.added.filter((symbol) => !taken.has(symbol));
}

/** Among symbols with one key, the most alike pair off first, and equals keep their order. */
function pairTwins(kept: Pairing["kept"], olds: CodeSymbol[], news: CodeSymbol[]): void {
  const few = olds.length <= MOST_TWINS_COMPARED;
  const pairs = olds.flatMap((old) =>
    news.filter((now) => (few ? sameSort(old, now) : textOf(old) === textOf(now))).map((now) => ({ old, now })),
  );
  const taken = new Set<CodeSymbol>();
  for (const { item } of ranked(pairs, ({ old, now }) => (pairs.length > 1 ? likeness(old, now) : 1))) {
    if (kept.has(item.old) || taken.has(item.now)) continue;
    kept.set(item.old, item.now);
    taken.add(item.now);
  }
}

/** Whether `now` is in what became of the scope of `old`: most of the members that left the one are in the other. */
export function sharesScope(old: CodeSymbol, now: CodeSymbol, removed: CodeSymbol[], added: CodeSymbol[]): boolean {
  const members = (symbols: CodeSymbol[], of: CodeSymbol) =>
    symbols.filter((each) => each.source === of.source && scopeOf(each) === scopeOf(of) && each.name !== of.name);
  const arrived = new Set(members(added, now).map(({ name }) => name));
  const left = members(removed, old);
  const followed = left.filter(({ name }) => arrived.has(name)).length;
  return followed >= 2 && followed > left.length / 2;
}
