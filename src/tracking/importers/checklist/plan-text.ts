import type { ChecklistEntry } from "./entry.ts";

/** Deals out a plan's lines, each to one task, so that none is lost. */
export class PlanText {
  readonly #lines: (string | undefined)[];

  constructor(text: string) {
    // In a task's file, the plan's front matter would look like a heading.
    this.#lines = text
      .replace(/^(\s*)---(\n[\w-]+:[\s\S]*?\n)---$/m, (all, lead, keys, at) =>
        at === 0 ? `${lead}\`\`\`yaml${keys}\`\`\`` : all,
      )
      .split("\n");
  }

  /** What the entry's title and the tasks under it have left of its lines. Call it for those tasks first. */
  take({ line, bodyLine, end, margin }: ChecklistEntry, from = line): string {
    const indent = new RegExp(`^[ \\t\\u00a0>]{0,${margin?.width ?? 0}}`);
    const taken: string[] = [];
    let isAfterGap = false;
    for (let number = from; number <= end; number++) {
      const text = number >= line && number < bodyLine ? undefined : this.#lines[number - 1];
      this.#lines[number - 1] = undefined;
      const isBlank: boolean = !text?.trim() || (isAfterGap && /^---+\s*$/.test(text));
      // Where a task was taken out, one empty line is enough.
      isAfterGap = text === undefined || (isAfterGap && isBlank);
      if (text === undefined || (isAfterGap && (text.trim() || !taken.at(-1)?.trim()))) continue;
      taken.push(number <= (margin?.end ?? 0) ? text.replace(indent, "") : text);
    }
    return taken
      .join("\n")
      .replace(/^\s*\n/, "")
      .trimEnd()
      .replace(/\n\s*\n---+$/, "")
      .trimEnd();
  }
}
