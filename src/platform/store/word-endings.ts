/** What the Porter stemmer takes off, or changes. */
const ENDINGS =
  `able ably ability al ally ance ant ate ator ely ement ence ent ently ately ively ously ful ible ibility ic ing
  ion ism ity ive ize ization ment ness ous`.split(/\s+/);

/**
 * The index has only stems, so "navigat" is the start of nothing in it: "navigation" is there as "navig".
 * These are the words that it may be the start of, which the index can stem.
 */
export function completionsOf(start: string): string[] {
  const word = start.toLowerCase();
  const completions = ENDINGS.flatMap((ending) =>
    [...ending].flatMap((_, length) => {
      const typed = ending.slice(0, length);
      // A last "e" is taken off as it is.
      return length > 0 && typed !== "e" && word.endsWith(typed) ? word + ending.slice(length) : [];
    }),
  );
  if (/(ie|ere)$/.test(word)) completions.push(`${word}d`);
  // "stopp" and "stoppe" lead to "stop".
  return /([bdgmnprt])\1e?$/.test(word) ? [...completions, word.replace(/e?$/, "ed")] : completions;
}
