import { bagOf, featuresOf, memoised, partsOf, similarity, tokensOf } from "../similarity.ts";
import { textOf } from "../source.ts";
import { isLabel } from "../syntax/languages.ts";
import { type CodeSymbol, isCallable } from "../syntax/outline.ts";

const traitsOf = memoised((symbol: CodeSymbol) => {
  const { source, start, end, bodyAt = end, name } = symbol;
  const body = source.text.slice(bodyAt, end);
  return {
    parameters: bagOf(featuresOf(symbol.parameters)),
    head: bagOf(featuresOf(source.text.slice(start, bodyAt).replace(name, ""))),
    body: bagOf(featuresOf(body)),
    parts: bagOf(partsOf(body)),
    name: bagOf(partsOf(name)),
    scope: bagOf(partsOf(scopeOf(symbol))),
    comment: bagOf(partsOf(symbol.comment)),
  };
});

export function scopeOf({ symbol, name }: CodeSymbol): string {
  return symbol.slice(0, -name.length);
}

export function signatureOf(symbol: CodeSymbol): string {
  return tokensOf(symbol.parameters).join(" ");
}

export function nameLikeness(a: CodeSymbol, b: CodeSymbol): number {
  return similarity(traitsOf(a).name, traitsOf(b).name);
}

export function sizeOf(symbol: CodeSymbol): number {
  return traitsOf(symbol).body.size;
}

export function sameSort(a: CodeSymbol, b: CodeSymbol): boolean {
  if (isLabel(a.kind) || isLabel(b.kind)) return a.kind === b.kind;
  return isCallable(a) === isCallable(b) || (a.name === b.name && [a.kind, b.kind].includes("variable"));
}

/** How alike two symbols' code is, from 0 to 1, whatever they are called. */
export function codeLikeness(a: CodeSymbol, b: CodeSymbol): number {
  const [x, y] = [traitsOf(a), traitsOf(b)];
  const head = similarity(x.head, y.head);
  if (x.body.size + y.body.size === 0) return head;
  // The parts of names survive the renaming of variables, which whole tokens do not.
  const body = 0.7 * similarity(x.body, y.body) + 0.3 * similarity(x.parts, y.parts);
  return 0.85 * body + 0.15 * head;
}

/** Orders the candidates for one symbol: mostly by code, then by all else that is known. */
export function likeness(a: CodeSymbol, b: CodeSymbol): number {
  const [x, y] = [traitsOf(a), traitsOf(b)];
  const comment = x.comment.size > 0 && y.comment.size > 0 ? similarity(x.comment, y.comment) : 0.5;
  return (
    codeLikeness(a, b) +
    0.15 * (a.name === b.name ? 1.5 : similarity(x.name, y.name)) +
    0.2 * similarity(x.parameters, y.parameters) +
    0.15 * similarity(x.scope, y.scope) +
    0.1 * comment +
    (textOf(a) === textOf(b) ? 0.02 : 0)
  );
}

/** How alike the code must be to call `b` what `a` became. The less else they share, and the shorter, the more. */
export function isPlausible(a: CodeSymbol, b: CodeSymbol, sameFile: boolean): boolean {
  if (!sameSort(a, b)) return false;
  const [x, y] = [traitsOf(a), traitsOf(b)];
  const code = codeLikeness(a, b);
  const size = Math.min(x.body.size, y.body.size);
  // Short bodies are alike by chance.
  const doubt = size < 16 ? 0.25 : size < 40 ? 0.1 : 0;
  const name = nameLikeness(a, b);
  if (isLabel(a.kind)) {
    // Settings, tests and rules have much boilerplate, and the same labels all over.
    const isBeside = sameFile && scopeOf(a) === scopeOf(b);
    if (a.kind === "key" && size < 16) return isBeside && name > 0.5 && code >= 0.9;
    if (a.name === b.name) return code >= (a.kind === "key" ? 0.8 : sameFile ? 0.4 : 0.55) + doubt / 2;
    return code >= (isBeside ? 0.85 - 0.35 * name : 0.92 - 0.2 * name) + doubt / 2;
  }
  if (a.symbol === b.symbol) return sameFile || code >= 0.25;
  if (a.name === b.name) return code >= (sameFile ? 0.4 : 0.55) + doubt;
  if (size < (a.kind === "variable" ? 16 : 6) && name < 0.5) return false;
  if (sameFile) return code >= 0.62 - 0.15 * name + doubt;
  return size >= 16 && code >= 0.8 - 0.15 * name + doubt;
}
