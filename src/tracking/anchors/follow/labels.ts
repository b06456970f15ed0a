import { lineCountOf, textOf } from "../source.ts";
import { type CodeSymbol, outlineOf } from "../syntax/outline.ts";
import { codeLikeness } from "./likeness.ts";
import type { Pairing } from "./pairing.ts";

const SOMEWHAT_ALIKE = 0.5;

/** What a key, a section or a test with no heir may still have become, so that it cannot be called gone. */
export async function possibleHeirs(old: CodeSymbol, here: Pairing, elsewhere: CodeSymbol[]): Promise<CodeSymbol[]> {
  // A file of settings may have been split.
  const moved = elsewhere.filter(
    (now) => old.kind === "key" && now.symbol === old.symbol && textOf(now) === textOf(old),
  );
  const rewritten: CodeSymbol[] = [];
  // One line is as alike as the next.
  for (const now of lineCountOf(old) > 1 ? here.added : []) {
    const isAlike = now.kind === old.kind && codeLikeness(old, now) >= SOMEWHAT_ALIKE;
    if (isAlike && (await standsInPlaceOf(old, now, here))) rewritten.push(now);
  }
  return [...rewritten, ...(await regrouped(old, here)), ...moved];
}

/** The one key of its name, now under another: a package that went from `devDependencies` to `dependencies`. */
async function regrouped(old: CodeSymbol, { kept, added }: Pairing): Promise<CodeSymbol[]> {
  const isNamesake = ({ kind, name }: CodeSymbol) => kind === "key" && name === old.name;
  const isOnly = (await outlineOf(old.source)).symbols.filter(isNamesake).length === 1;
  // One whose block has gone too has namesakes in any new block of its sort.
  return old.kind === "key" && isOnly && old.parent && kept.has(old.parent) ? added.filter(isNamesake) : [];
}

/** Whether it has the neighbour that the old one had, on either side. */
async function standsInPlaceOf(old: CodeSymbol, now: CodeSymbol, { kept }: Pairing): Promise<boolean> {
  const [olds, news] = await Promise.all([neighboursOf(old), neighboursOf(now)]);
  return olds.some((neighbour, side) => neighbour && news[side] && kept.get(neighbour) === news[side]);
}

async function neighboursOf(symbol: CodeSymbol): Promise<(CodeSymbol | undefined)[]> {
  const siblings = (await outlineOf(symbol.source)).symbols.filter(({ parent }) => parent === symbol.parent);
  const at = siblings.indexOf(symbol);
  return [siblings[at - 1], siblings[at + 1]];
}
