import type { TestDialect } from "./dialects.ts";

/** Two views of a source file, with the same offsets as the file. */
export interface SourceViews {
  /** Comments are blank. */
  plain: string;
  /** The contents of strings are blank too, so that whatever is left is code. */
  code: string;
}

export function viewsOf(text: string, { literals }: TestDialect): SourceViews {
  const blank = (comment: string) => comment.replace(/[^\n]/g, " ");
  return {
    plain: text.replace(literals, (all, comment) => (comment ? blank(all) : all)),
    code: text.replace(literals, (all, comment) => (comment ? blank(all) : `"${"·".repeat(all.length - 2)}"`)),
  };
}

/** For the offset of each opening bracket, the offset just after its partner. */
export function bracketEnds(code: string): Map<number, number> {
  const ends = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    if ("([{".includes(bracket)) open.push(index);
    else ends.set(open.pop() ?? -1, index + 1);
  }
  for (const index of open) ends.set(index, code.length);
  return ends;
}

/** The offset of the first `stop` character from `start` on that is outside brackets, or of the bracket that closes. */
export function endOfExpression(code: string, ends: Map<number, number>, start: number, stop: string): number {
  let at = start;
  while (at < code.length && !`${stop})]}`.includes(code.charAt(at))) at = ends.get(at) ?? at + 1;
  return at;
}

/** The same for text that a formatter has only wrapped or requoted. */
export function squeezed(text: string): string {
  return text
    .replace(/[\s;]+/g, "")
    .replace(/['`]/g, '"')
    .replace(/,(?=[)\]}])/g, "");
}
