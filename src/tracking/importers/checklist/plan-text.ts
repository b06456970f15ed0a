import type { ChecklistEntry } from "./entry.ts";

const FRONT_MATTER = /^(\s*)---[ \t]*(\n[\w-]+:[\s\S]*?\n)---[ \t]*(?=\n|$)/;
const FILLER = /^\s*(?:---+\s*)?$/;

/** Deals out a plan's lines, each to one task, so that none is lost. */
export class PlanText {
  readonly #lines: (string | undefined)[];

  constructor(text: string) {
    // In a task's file, the plan's front matter would look like a heading.
    this.#lines = text.replace(FRONT_MATTER, "$1```yaml$2```").split("\n");
  }

  /** What the entry's title and the tasks under it have left of its lines. Call it for those tasks first. */
  take(
    { line, bodyLine, end, margin }: Pick<ChecklistEntry, "line" | "bodyLine" | "end" | "margin">,
    from = line,
  ): string {
    const indent = new RegExp(`^[\\s>]{0,${margin?.width ?? 0}}`);
    const stretches: string[][] = [[]];
    for (let number = from; number <= end; number++) {
      const text = number >= line && number < bodyLine ? undefined : this.#lines[number - 1];
      this.#lines[number - 1] = undefined;
      if (text !== undefined) stretches.at(-1)?.push(number <= (margin?.end ?? 0) ? text.replace(indent, "") : text);
      else if (stretches.at(-1)?.length) stretches.push([]);
    }
    return stretches.map(trimmed).filter(Boolean).join("\n\n");
  }
}

/** Without the empty lines and rules that only set it off from the tasks around it. */
function trimmed(lines: string[]): string {
  const isText = (line: string) => !FILLER.test(line);
  return lines
    .slice(lines.findIndex(isText), lines.findLastIndex(isText) + 1)
    .join("\n")
    .trimEnd();
}
