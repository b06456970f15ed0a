import { groupBy } from "../../../model/group-by.ts";
import { bagOf, memoised, ranked, similarity, wordsOf } from "../similarity.ts";
import { type CodeFile, textOf } from "../source.ts";
import { isLabel } from "../syntax/languages.ts";
import { type CodeSymbol, isCallable, outlineOf } from "../syntax/outline.ts";
import { codeLikeness, likeness, sameSort, scopeOf, signatureOf, sizeOf } from "./likeness.ts";

/** The symbols of two versions of a file, matched where there is no doubt. */
export interface Pairing {
  kept: Map<CodeSymbol, CodeSymbol>;
  removed: CodeSymbol[];
  added: CodeSymbol[];
  /** Those of `removed` whose name now belongs to other code. */
  handedOn: Set<CodeSymbol>;
}

const MOST_TWINS_COMPARED = 50;
const [UNLIKE, NEARLY_SAME] = [0.55, 0.85];
const pairingsFrom = memoised((_before: CodeFile) => new WeakMap<CodeFile, Pairing>());

/** A symbol is kept if it has the same name, scope and parameters. */
export async function pairSymbols(before: CodeFile | undefined, after: CodeFile | undefined): Promise<Pairing> {
  const known = before && after && pairingsFrom(before).get(after);
  if (known) return known;
  const olds = before ? (await outlineOf(before)).symbols : [];
  const news = after ? (await outlineOf(after)).symbols : [];
  const pairing: Pairing = { kept: new Map(), removed: olds, added: news, handedOn: new Set() };
  pairBy(pairing, (symbol) => `${symbol.symbol} ${signatureOf(symbol)}`);
  partHandedOn(pairing);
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

/** Parts two namesakes that have little in common, if either is nearly the same as some other symbol that changed. */
function partHandedOn(pairing: Pairing): void {
  const unlike = [...pairing.kept].filter(
    ([old, now]) => isCallable(old) && !isMostlySame(textOf(old), textOf(now)) && codeLikeness(old, now) < UNLIKE,
  );
  const [olds, news] = [
    [...pairing.removed, ...unlike.map(([old]) => old)],
    [...pairing.added, ...unlike.map(([, now]) => now)],
  ];
  const isRenamed = (old: CodeSymbol, now: CodeSymbol) =>
    old.name !== now.name && sameSort(old, now) && sizeOf(old) >= 16 && codeLikeness(old, now) >= NEARLY_SAME;
  for (const [old, now] of unlike.length * (olds.length + news.length) > MOST_TWINS_COMPARED ** 3 ? [] : unlike) {
    const heirs = news.filter((other) => isRenamed(old, other));
    const isOthers = olds.some((other) => isRenamed(other, now));
    // One that calls its old code has only handed its body to a helper. One that took in its helper's has no heir.
    const delegates = heirs.some(({ name }) => wordsOf(textOf(now)).includes(name));
    if (heirs.length === 0 || (delegates && !isOthers)) continue;
    pairing.kept.delete(old);
    pairing.removed.push(old);
    pairing.added.push(now);
    pairing.handedOn.add(old);
  }
}

/** A quick test that passes most edits: what two texts begin and end with alike is most of each. */
function isMostlySame(a: string, b: string): boolean {
  let [head, tail] = [0, 0];
  while (head < a.length && a[head] === b[head]) head++;
  while (head + tail < a.length && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return head + tail > 0.75 * Math.max(a.length, b.length);
}

/** Among symbols with one key, the most alike pair off first, and equals keep their order. */
function pairTwins(kept: Pairing["kept"], olds: CodeSymbol[], news: CodeSymbol[]): void {
  const few = olds.length <= MOST_TWINS_COMPARED;
  const pairs = olds.flatMap((old) =>
    news.filter((now) => (few ? sameSort(old, now) : textOf(old) === textOf(now))).map((now) => ({ old, now })),
  );
  const taken = new Set<CodeSymbol>();
  const isUnderSame = (old: CodeSymbol, now: CodeSymbol) => (old.parent && kept.get(old.parent)) === now.parent;
  const score = ({ old, now }: (typeof pairs)[number]) =>
    likeness(old, now) + (isUnderSame(old, now) ? 0.2 : 0) + 0.3 * similarity(surroundingsOf(old), surroundingsOf(now));
  for (const { item } of ranked(pairs, (pair) => (pairs.length > 1 ? score(pair) : 1))) {
    if (kept.has(item.old) || taken.has(item.now)) continue;
    if (isLabel(item.old.kind) && isLabel(item.old.parent?.kind ?? "module") && !isUnderSame(item.old, item.now))
      continue;
    kept.set(item.old, item.now);
    taken.add(item.now);
  }
}

const surroundingsOf = memoised(({ source, start, end }: CodeSymbol) =>
  bagOf(wordsOf(`${source.text.slice(Math.max(0, start - 200), start)} ${source.text.slice(end, end + 200)}`)),
);

/** Whether `now` is in what became of the scope of `old`: most of the members that left the one are in the other. */
export function sharesScope(old: CodeSymbol, now: CodeSymbol, removed: CodeSymbol[], added: CodeSymbol[]): boolean {
  const members = (symbols: CodeSymbol[], of: CodeSymbol) =>
    symbols.filter((each) => each.source === of.source && scopeOf(each) === scopeOf(of) && each.name !== of.name);
  const arrived = new Set(members(added, now).map(({ name }) => name));
  const left = members(removed, old);
  const followed = left.filter(({ name }) => arrived.has(name)).length;
  return followed >= 2 && followed > left.length / 2;
}
