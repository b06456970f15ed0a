import { memoised } from "./similarity.ts";
import { type CodeFile, type CodePlace, textOf } from "./source.ts";

/** Two letters or digits that stand for a text. One text in 3,844 has the same, so a mark gives none away. */
export type Mark = string;

/**
 * Stands for a text by some of its features, which are its words and the pairs of them in a line. Whether a feature
 * is taken depends on its hash alone, so another text that has it offers the same one.
 */
export interface Sample {
  /** How many distinct features the text had. */
  size: number;
  /** One feature in this many is taken. */
  stride: number;
  codes: Set<number>;
}

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const CODES = DIGITS.length ** 2;
/** Keeps the arithmetic within small integers. */
const HASHES = 2 ** 30;
const NEW_LINE = -1;
const IN_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w$]/.test(String.fromCharCode(code))));

export function markOf(text: string): Mark {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return codeText(mixed(hash) % CODES);
}

/** Takes at most `most` features. */
export function sampleOf(place: CodePlace, most: number): Sample {
  const features = [...featuresAt(place)].sort((a, b) => a - b);
  const firstLeftOut = features[most];
  // A stride is stored in tenths.
  const tenths = firstLeftOut === undefined ? 10 : Math.ceil((10 * HASHES) / Math.max(1, firstLeftOut));
  const stride = Math.min(tenths, CODES ** 2 - 1) / 10;
  const taken = features.filter((feature) => feature * stride < HASHES);
  return {
    size: Math.min(features.length, CODES ** 2 - 1),
    stride,
    codes: new Set(taken.map((feature) => feature % CODES)),
  };
}

export function sampleText({ size, stride, codes }: Sample): string {
  const wide = (value: number) => [Math.floor(value / CODES), value % CODES];
  return [...wide(size), ...wide(Math.round(stride * 10)), ...codes].map(codeText).join("");
}

export function readSample(text: string): Sample {
  const pairs = (text.match(/../g) ?? []).map(
    (pair) => DIGITS.indexOf(pair.charAt(0)) * DIGITS.length + DIGITS.indexOf(pair.charAt(1)),
  );
  const [a = 0, b = 0, c = 0, d = 0, ...codes] = pairs;
  return { size: a * CODES + b, stride: (c * CODES + d) / 10, codes: new Set(codes) };
}

/** Estimates Dice's coefficient for the sampled text and a place: 0 with nothing in common, and 1 with everything. */
export function resemblance(sample: Sample, place: CodePlace): number {
  return resemblanceOf(sample, featuresAt(place));
}

export function resemblanceOf(sample: Sample, features: Set<number>): number {
  const found = new Set<number>();
  for (const feature of features) if (isIn(sample, feature)) found.add(feature % CODES);
  const shared = Math.min(features.size, (sample.size * found.size) / (sample.codes.size || 1));
  return (2 * shared) / (sample.size + features.size || 1);
}

/** The largest share of a sample that any run of so many lines has. Quick enough to ask of every file. */
export function densestShare(sample: Sample, source: CodeFile, lineCount: number): number {
  const lastSeen = new Map<number, number>();
  let [line, most] = [0, 0];
  for (const feature of featuresIn(source)) {
    if (feature === NEW_LINE) line++;
    else if (isIn(sample, feature)) {
      lastSeen.set(feature % CODES, line);
      if (lastSeen.size > most)
        most = Math.max(most, [...lastSeen.values()].filter((at) => line - at < lineCount).length);
    }
  }
  return most / (sample.codes.size || 1);
}

export function isIn({ stride, codes }: Sample, feature: number): boolean {
  return feature * stride < HASHES && codes.has(feature % CODES);
}

export const featuresAt = memoised((place: CodePlace): Set<number> => {
  const features = new Set(featuresOfText(textOf(place)));
  features.delete(NEW_LINE);
  return features;
});

const featuresIn = memoised((source: CodeFile) => Int32Array.from(featuresOfText(source.text)));

/** In order, with `NEW_LINE` between lines. It makes no strings, as it may be given a whole repository. */
function featuresOfText(text: string): number[] {
  const features: number[] = [];
  let [hash, previous] = [0, 0];
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 32;
    if (code > 127 || IN_WORD[code] === 1) {
      hash = Math.imul((hash || 0x811c9dc5) ^ code, 0x01000193);
      continue;
    }
    if (hash !== 0) {
      features.push(mixed(hash));
      if (previous !== 0) features.push(mixed(Math.imul(previous, 31) ^ hash));
      previous = hash;
      hash = 0;
    }
    if (code === 10) {
      features.push(NEW_LINE);
      previous = 0;
    }
  }
  return features;
}

function mixed(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 2;
}

function codeText(code: number): string {
  return DIGITS.charAt(Math.floor(code / DIGITS.length)) + DIGITS.charAt(code % DIGITS.length);
}
