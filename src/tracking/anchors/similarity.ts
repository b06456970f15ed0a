/** How often each feature occurs in a text. Layout leaves no trace in it. */
export interface Bag {
  counts: Map<string, number>;
  size: number;
}

const WORD = /[\p{L}\p{N}_$]+/gu;
/** Formatters add and drop commas, semicolons, quotes and brackets, so those are left out. */
const TOKEN = /[\p{L}\p{N}_$]+|[^\s\p{L}\p{N}_$,;'"`(){}.]/gu;

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

export function bagOf(features: Iterable<string>): Bag {
  const bag: Bag = { counts: new Map(), size: 0 };
  for (const feature of features) {
    bag.counts.set(feature, (bag.counts.get(feature) ?? 0) + 1);
    bag.size++;
  }
  return bag;
}

/** Tokens say what code is about, and pairs of them how it is put together. */
export function featuresOf(text: string): string[] {
  const tokens = tokensOf(text);
  return [...tokens, ...tokens.slice(1).map((token, index) => `${tokens[index]} ${token}`)];
}

/** The parts of `parseHTTPDate` or `parse_http_date`. */
export function partsOf(text: string): string[] {
  return (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|\p{L}+/gu) ?? []).map((part) => part.toLowerCase());
}

export function overlap(a: Bag, b: Bag): number {
  const [few, many] = a.counts.size < b.counts.size ? [a, b] : [b, a];
  let shared = 0;
  for (const [feature, count] of few.counts) shared += Math.min(count, many.counts.get(feature) ?? 0);
  return shared;
}

/** Dice's coefficient: 0 with nothing in common, and 1 for equal bags. */
export function similarity(a: Bag, b: Bag): number {
  return a.size + b.size === 0 ? 1 : (2 * overlap(a, b)) / (a.size + b.size);
}

export interface Scored<T> {
  item: T;
  score: number;
}

/** Best first. */
export function ranked<T>(items: T[], score: (item: T) => number): Scored<T>[] {
  return items.map((item) => ({ item, score: score(item) })).sort((a, b) => b.score - a.score);
}

/** The best of a ranking and whatever comes within `margin` of it, if it reaches `least`. */
export function leaders<T>(ranking: Scored<T>[], least: number, margin: number): T[] {
  const best = ranking[0]?.score ?? 0;
  return best < least ? [] : ranking.filter(({ score }) => score >= best - margin).map(({ item }) => item);
}

/** Works a value out once for each object. */
export function memoised<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}
