import { basename } from "node:path";
import type { Decoy, SymbolClues } from "../fingerprint.ts";
import type { FollowedCode } from "../follow/step.ts";
import { markOf } from "../sample.ts";
import { bagOf, partsOf, ranked, similarity, wordsOf } from "../similarity.ts";
import { lineCountOf, textOf } from "../source.ts";
import { bracketsLeftOpen } from "../syntax/blocks.ts";
import { isLabel } from "../syntax/languages.ts";
import { type CodeSymbol, unreadIn } from "../syntax/outline.ts";
import type { Search } from "./find.ts";
import { identityOf, isNested, type Suspect, suspectsIn } from "./symbols.ts";

interface Sought extends SymbolClues {
  name: string;
  /** The last part of its path. */
  file: string;
  /** How many suspects have its name. One that many have, such as an interface's, says little. */
  namesakes: number;
}

/** A sample is rough, so nearer scores than this are a tie. */
const TIE = 0.08;
const CONVINCING = 0.8;
/** Code with fewer features than this is alike by chance. */
const SHORT = 16;

/** Follows a symbol by its clues. What was there when the anchor was made is no candidate. */
export async function findSymbol(search: Search, clues: SymbolClues): Promise<FollowedCode> {
  const { home } = search;
  const name = ownName(search, clues);
  const kept = search.uprooted ? undefined : keptIn(await suspectsIn(clues, name, home, []), clues);
  if (kept) return kept;

  const all = await suspectsIn(clues, name, home, await search.others());
  const strangers = all.filter((each) => !decoyFor(each, clues, search));
  const namesakes = all.filter(({ item }) => item.name === name).length;
  const sought: Sought = { ...clues, name, namesakes, file: basename(search.anchor.path) };

  const ranking = ranked(strangers, (suspect) => suspect.score - neededBy(suspect, sought));
  const [best] = ranking;
  const places = ranking
    .filter(({ item, score }) => score >= -shortfallAllowed(item, sought))
    .map(({ item }) => item.item);
  const hidden = home ? (await unreadIn(home)).filter((fault) => textOf(fault).includes(name)) : [];
  if (hidden.length > 0 && best?.item.item.name !== name) return { places: [...places, ...hidden], unsure: true };
  if (!best || best.score < 0) {
    // A decoy that has come to be just like the code may have taken it in, or may only share its mark with it.
    const grown = all.filter(
      (each) => each.score >= Math.max(CONVINCING, (decoyFor(each, clues, search)?.resemblance ?? 1) + 0.3),
    );
    const doubted = [...places, ...grown.map(({ item }) => item)];
    return { places: doubted, unsure: doubted.length > 0 };
  }

  const { item: heir } = best;
  const isTied = ranking.some(
    ({ item, score }) => score >= Math.max(0, best.score - TIE) && !isNested(item.item, heir.item),
  );
  const isWrapped = heir.item.name !== name && strangers.some((other) => wraps(other, heir, sought));
  return isTied || isWrapped || mayBeDecoy(heir, all, sought) ? { places, unsure: true } : { places: [heir.item] };
}

function decoyFor(
  { item, marks, identity, atHome }: Suspect,
  clues: SymbolClues,
  { uprooted }: Search,
): Decoy | undefined {
  const keepsName = atHome && marks.symbol === clues.marks.symbol;
  // What seems to be the renamed file may be a look-alike that was always there.
  const elsewhere = uprooted ? identityOf(item, marks, item.source.path) : undefined;
  return clues.decoys.find(
    ({ mark, isOverload }) => (mark === identity && isOverload === keepsName) || mark === elsewhere,
  );
}

/** A decoy that is no longer to be seen may be the heir, under a new name or in a new file, if it was as alike. */
function mayBeDecoy(heir: Suspect, all: Suspect[], { decoys, marks }: Sought): boolean {
  const keepsName = heir.atHome && heir.marks.symbol === marks.symbol;
  if (keepsName && heir.marks.parameters === marks.parameters) return false;
  const seen = new Set(all.map(({ identity }) => identity));
  const lost = decoys.filter(({ mark, isOverload }) => !seen.has(mark) && (isOverload || !keepsName));
  return lost.some(({ resemblance }) => heir.score <= resemblance + TIE / 2);
}

/** The symbol with the same name and parameters, unless its code has plainly gone to another. */
function keptIn(suspects: Suspect[], clues: SymbolClues): FollowedCode | undefined {
  const { marks, decoys } = clues;
  const same = suspects.filter(
    (each) =>
      each.marks.symbol === marks.symbol &&
      each.marks.parameters === marks.parameters &&
      each.marks.name === marks.name,
  );
  const [first, second] = same;
  if (!first) return undefined;
  const twins = decoys.filter(({ mark }) => mark === first.identity);
  if (twins.length > 0 || second) {
    const ceiling = Math.max(second?.score ?? 0, ...twins.map(({ resemblance }) => resemblance));
    const led = same.filter((each) => each.marks.lead === marks.lead);
    const leads = first.score > ceiling + TIE && clues.sample.size >= SHORT;
    if (led.length === 1 && (!leads || led[0] === first)) return { places: led.map(({ item }) => item) };
    return leads && led.length === 0
      ? { places: [first.item] }
      : { places: same.map(({ item }) => item), unsure: true };
  }
  // In the middle of an edit, the parser may have run it into the next.
  const isResized = Math.abs(lineCountOf(first.item) - clues.lineCount) > 2;
  if (first.item.broken && isResized && bracketsLeftOpen(textOf(first.item)) !== 0)
    return { places: [first.item], unsure: true };
  const known = new Set(decoys.map(({ mark }) => mark));
  const heir = suspects
    .filter(({ score, identity }) => score >= Math.max(CONVINCING, first.score + 0.25) && !known.has(identity))
    .find(({ item }) => !isNested(item, first.item) && !wordsOf(textOf(first.item)).includes(item.name));
  return heir && clues.sample.size >= SHORT
    ? { places: [heir.item, first.item], unsure: true }
    : { places: [first.item] };
}

/** How much a suspect must resemble the code to be believed. The less else they share, and the shorter, the more. */
function neededBy({ item, marks, atHome }: Suspect, clues: Sought): number {
  const { name } = clues;
  const same = (key: keyof Suspect["marks"]) => marks[key] === clues.marks[key];
  const doubt = clues.sample.size < SHORT ? 0.2 : 0;
  if (item.kind === "key" && !(atHome && same("symbol"))) return clues.sample.size < 2 * SHORT ? 1.05 : CONVINCING;
  if (item.name === name) {
    if (atHome) return same("symbol") ? (same("parameters") ? -0.2 : 0) : 0.35 + doubt;
    if (same("symbol") && basename(item.source.path) === clues.file) return 0.1 + doubt;
    const isRare = clues.namesakes === 1 && partsOf(name).length > 1 && !isLabel(item.kind);
    return (same("symbol") ? 0.3 : isRare ? 0.4 : 0.5) + doubt;
  }
  const hint = 0.1 * nameLikeness(item, name);
  if (!atHome || isLabel(item.kind)) return (atHome ? 0.85 : 0.9) + doubt - hint;
  return 0.73 + doubt - hint - 0.1 * (Number(same("before")) + Number(same("after"))) - (same("parameters") ? 0.05 : 0);
}

/** A suspect that falls short by less than this still keeps the code from being called gone. */
function shortfallAllowed({ item, atHome, marks }: Suspect, clues: Sought): number {
  const { name } = clues;
  // A key or a title is renamed with whatever holds it, and may have too little under it to tell by.
  const isInPlace = marks.before === clues.marks.before && marks.after === clues.marks.after;
  if (isLabel(item.kind) && atHome && (item.name === name || isInPlace)) return Number.POSITIVE_INFINITY;
  if (item.name === name) return clues.namesakes > 2 && !atHome && marks.symbol !== clues.marks.symbol ? 0.05 : 0.25;
  return 0.28 + (nameLikeness(item, name) > 0.5 ? 0.2 : 0);
}

function nameLikeness(symbol: CodeSymbol, name: string): number {
  return similarity(bagOf(partsOf(symbol.name)), bagOf(partsOf(name)));
}

/** A new function that calls the heir, from the old one's place or under its name, may be the old one. */
function wraps(other: Suspect, heir: Suspect, { marks, name }: Sought): boolean {
  const standsIn = other.item.name === name || (other.atHome && other.marks.before === marks.before);
  return standsIn && !isNested(other.item, heir.item) && wordsOf(textOf(other.item)).includes(heir.item.name);
}

/** The end of the anchor's qualified name that is the symbol's own. A title may have dots in it. */
function ownName({ anchor: { symbol = "" } }: Search, { marks }: SymbolClues): string {
  const ends = [0, ...Array.from(symbol.matchAll(/\./g), ({ index }) => index + 1)].map((at) => symbol.slice(at));
  return ends.find((end) => markOf(end) === marks.name) ?? symbol;
}
