export type TokenCounter = (text: string) => number;

type Tokenizers = typeof import("@anthropic-ai/tokenizer");

/** The tokenizer's time is quadratic in a run of one character, so it is given text in pieces. */
const PIECE_CHARACTERS = 1000;

/** `load` is the tokenizer's package. If it cannot be loaded, or fails on some text, the count is an estimate. */
export async function tokenCounter(
  load: () => Promise<Tokenizers> = () => import("@anthropic-ai/tokenizer"),
): Promise<TokenCounter> {
  const tokenizer = await load()
    .then(({ getTokenizer }) => getTokenizer())
    .catch(() => undefined);
  return (text) => {
    try {
      return tokenizer?.encode(text.normalize("NFKC"), "all").length ?? estimate(text);
    } catch {
      return estimate(text);
    }
  };
}

/** Stops counting once it is past `limit`, so an enormous text costs no more than one that just fits. */
export function countUpTo(count: TokenCounter, text: string, limit: number): number {
  let tokens = 0;
  for (let at = 0; at < text.length && tokens <= limit; at += PIECE_CHARACTERS) {
    tokens += count(text.slice(at, at + PIECE_CHARACTERS));
  }
  return tokens;
}

/** On the high side: words have four letters to a token, a digit or sign may be one, and other scripts more. */
function estimate(text: string): number {
  const ascii = text.replace(/\P{ASCII}/gu, "");
  const signs = ascii.replace(/[a-z ]/g, "").length;
  return Math.ceil((ascii.length - signs) / 3) + signs + 2 * (text.length - ascii.length);
}
