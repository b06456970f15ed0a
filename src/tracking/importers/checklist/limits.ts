import { CoppiceError } from "../../../model/errors.ts";
import { checkSize, LIMITS } from "../../../model/limits.ts";
import type { SourceFile } from "../item.ts";
import { tooDeep } from "../remarks.ts";

/** Reading slows down more than in proportion to a line's length and to the depth of nesting. */
export function checkLimits({ name, text }: SourceFile): void {
  checkSize(`The checklist ${name}`, Buffer.byteLength(text), LIMITS.checklistBytes);
  const { nestingLevels, checklistLineCharacters } = LIMITS;
  const nested = new RegExp(`^(?:[ \\t]{${nestingLevels * 4},}[-*+]|(?:[ \\t]*(?:>|[-*+] )){${nestingLevels}})`);
  for (const [index, line] of text.split("\n").entries()) {
    if (line.length > checklistLineCharacters) {
      const fault = `the line is over the limit of ${checklistLineCharacters} characters. Split it.`;
      throw new CoppiceError("limit_exceeded", `${name}:${index + 1}: ${fault}`);
    }
    if (nested.test(line)) throw tooDeep(`${name}:${index + 1}`);
  }
}
