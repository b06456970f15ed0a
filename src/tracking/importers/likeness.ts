import { diffChars } from "diff";

const FILLER = new Set(["a", "an", "the"]);
/** Titles that any plan may have. */
const COMMONPLACE = /^(?:implementation|plans?|tasks?|list|document|checklist|todo|steps|master|prd|json|md|\d+)$/;
const ROUTINE =
  /\b(?:test(?:s|ing)?|docs?|document\w*|readme|changelog|checkpoint|commit|lint|review|clean ?up|set ?up|verif\w+|deploy|polish|refactor)\b/;
const MOST_ROUTINE_WORDS = 7;
const MOST_TYPOS = 2;

/** What a title says, without the number in front, its decoration, or a remark in brackets at the end. */
export function gistOfTitle(title: string): string {
  const text = title
    .normalize()
    .toLowerCase()
    .replace(/^[^\p{L}\p{N}]*(?:(?:sub)?task|step|phase) \d[\w.]*|^[^\p{L}\p{N}]+\d[\d.]* |^\d+\. /u, "")
    .replace(/\((?:done|complete|ac\b|pr\b|#|see|depends)[^()]*\)\W*$/, "");
  return (text.match(/[\p{L}\p{N}]+[+#]*/gu) ?? [title]).filter((word) => !FILLER.has(word)).join(" ");
}

/** Whether two gists differ by no more than a slip of the keys, which is within one long word. */
export function isSameWording(a: string, b: string): boolean {
  const [these, those] = [a.split(" "), b.split(" ")];
  const [differing, another] = these.flatMap((word, index) =>
    word === those[index] ? [] : [[word, those[index] ?? ""] as const],
  );
  if (these.length !== those.length || another) return false;
  if (!differing) return true;
  const [was, is] = differing;
  // "Encode" is not a slip for "decode", nor "v2" for "v1".
  if (was.length < 5 || was.slice(0, 2) !== is.slice(0, 2) || /\d/.test(was + is)) return false;
  const changes = diffChars(was, is).filter(({ added, removed }) => added || removed);
  const isSwap = [...was].sort().join() === [...is].sort().join();
  return changes.reduce((sum, { count }) => sum + count, 0) <= (isSwap ? MOST_TYPOS : 1);
}

/** Notes are often added to a finished task's text, so only the loss of most of its words counts. */
export function isRewritten(was: string, is: string): boolean {
  const [before = [], after = []] = [was, is].map((text) => [
    ...new Set(text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu)),
  ]);
  const present = new Set(after);
  return after.length > 0 && before.filter((word) => present.has(word)).length * 2 < before.length;
}

/** "Write the tests" means something else in each plan and section. */
export function isRoutine(gist: string): boolean {
  return ROUTINE.test(gist) && gist.split(" ").length <= MOST_ROUTINE_WORDS;
}

/** Whether two headings name one thing. Undefined if either could head any plan. */
export function isSameSubject(a: string, b: string): boolean | undefined {
  const [these = [], those = []] = [a, b].map((title) => gistOfTitle(title).split(" "));
  if ([these, those].some((words) => words.every((word) => COMMONPLACE.test(word)))) return undefined;
  return these.every((word) => those.includes(word)) || those.every((word) => these.includes(word));
}
