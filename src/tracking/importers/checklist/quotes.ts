import { PART_NAME, TASK_NAME } from "./labels.ts";

const STEP_BOX = /^[-*+] \[.\] \W*step (\d+)(?!\.?\d)/i;
const FENCE = /^([ \t]*)(`{3,})([^`]*)$/;

/** Masks what a plan only quotes, where a parser would take it for the plan's own. Offsets stay the same. */
export function withQuotesMasked(text: string): string {
  const lines = text.split("\n");
  const code = maskInnerFences(lines);
  maskHeadingsBetweenSteps(lines, code);
  return lines.join("\n");
}

/** A heading between a task's second step and its third has leaked from a quoted file. */
function maskHeadingsBetweenSteps(lines: string[], code: Set<number>): void {
  let last: number | undefined;
  let between: number[] = [];
  for (const [index, line] of lines.entries()) {
    if (code.has(index)) continue;
    const step = STEP_BOX.exec(line)?.[1];
    if (/^\s*#+ /.test(line)) {
      if (TASK_NAME.test(line) || PART_NAME.test(line)) last = TASK_NAME.test(line) ? 0 : undefined;
      else if (last) between.push(index);
    } else if (step !== undefined && last !== undefined) {
      if (last > 0 && Number(step) === last + 1)
        for (const at of between) lines[at] = lines[at]?.replace("#", "'") ?? "";
      [last, between] = [Number(step), []];
    }
  }
}

/**
 * Agents quote a Markdown file in a fence as short as those inside it, which a parser would end at the first of them.
 * Gives the lines that are code.
 */
function maskInnerFences(lines: string[]): Set<number> {
  const code = new Set<number>();
  const fences = lines.flatMap((line, index) => {
    const [, , ticks, info] = FENCE.exec(line) ?? [];
    return ticks ? [{ index, length: ticks.length, opens: info?.trim() !== "" }] : [];
  });
  let open: typeof fences = [];
  let depth = 0;
  for (const fence of fences) {
    if (fence.length < (open[0]?.length ?? 0)) continue;
    const isLonger = fence.length > (open[0]?.length ?? fence.length);
    depth = isLonger && !fence.opens ? 0 : depth + (fence.opens || depth === 0 ? 1 : -1);
    open.push(fence);
    if (depth > 0) continue;
    for (const { index } of open.slice(1, -1)) lines[index] = lines[index]?.replaceAll("`", "'") ?? "";
    for (let index = open[0]?.index ?? 0; index < fence.index; index++) code.add(index);
    open = [];
  }
  return code;
}
