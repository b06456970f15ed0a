import { groupBy } from "./group-by.ts";
import { percentDecoded } from "./secret-values.ts";

export const REMOVED = "[removed]";

/** No secret is shorter. */
const PREFIX = 4;
/** A shorter one counts only as a whole word. */
const UNMISTAKABLE = 8;

type Span = [from: number, to: number];

/** Stretches of text that may be something else in disguise, and what each would then say. */
const ENCODINGS: { pattern: RegExp; readings(run: string): string[] }[] = [
  {
    pattern: /(?:[\w+/-]{60,}\r?\n)+[\w+/-]*={0,2}|[\w+/-]{6,}={0,2}/g,
    // What is encoded may begin anywhere in the run.
    readings: (run) => [0, 1, 2, 3].map((skipped) => Buffer.from(run.slice(skipped), "base64").toString()),
  },
  { pattern: /(?:[\da-f]{2}){8,}/gi, readings: (run) => [Buffer.from(run, "hex").toString()] },
  {
    pattern: /[^\s"`<>,]+/g,
    readings: (run) => (/[%+]/.test(run) ? [run, run.replaceAll("+", " ")].map(percentDecoded) : []),
  },
];

/** Takes known secrets out of text, be they written plainly, escaped as in JSON, percent-encoded, in base64 or in hex. */
export class Redactor {
  /** By their first characters, since copied files may have thousands. */
  readonly #secrets: Map<string, string[]>;

  constructor(secrets: Iterable<string>) {
    const forms = [...secrets].flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
    this.#secrets = groupBy(new Set(forms), (form) => form.slice(0, PREFIX));
  }

  redact(text: string): string {
    if (this.#secrets.size === 0) return text;
    const disguised = encodedRuns(text).filter(({ readings }) => readings.some((each) => this.#find(each).length > 0));
    const spans = [...this.#find(text), ...disguised.map(({ span }) => span)].sort(([a], [b]) => a - b);
    let result = "";
    let end = 0;
    for (const [from, to] of spans) {
      if (from >= end) result += text.slice(end, from) + REMOVED;
      end = Math.max(end, to);
    }
    return result + text.slice(end);
  }

  #find(text: string): Span[] {
    const spans: Span[] = [];
    for (let from = 0; from + PREFIX <= text.length; from++) {
      for (const secret of this.#secrets.get(text.slice(from, from + PREFIX)) ?? []) {
        const span: Span = [from, from + secret.length];
        if (text.startsWith(secret, from) && (secret.length >= UNMISTAKABLE || standsAlone(text, span)))
          spans.push(span);
      }
    }
    return spans;
  }
}

/** What the text's encoded stretches say, where that is text too. */
export function decodedParts(text: string): string[] {
  return encodedRuns(text).flatMap(({ readings }) => readings.filter((each) => /[ -~]{16}/.test(each)));
}

function encodedRuns(text: string): { span: Span; readings: string[] }[] {
  return ENCODINGS.flatMap(({ pattern, readings }) =>
    [...text.matchAll(pattern)].map(({ 0: run, index }) => ({
      span: [index, index + run.length] as Span,
      readings: readings(run),
    })),
  );
}

function standsAlone(text: string, [from, to]: Span): boolean {
  return !/[a-z\d]/i.test(text.charAt(from - 1) + text.charAt(to));
}
