import type { TrialReport } from "../../../app/results.ts";
import { printable } from "../../../model/text.ts";
import { paint } from "../output.ts";

const NAMES = { setup: "Set-up", commit: "Commit", check: "Check" };

/** A step that failed is shown with the end of what it printed, since this is where a person comes to find out why. */
export function trialLines({ ok, steps }: TrialReport): string[] {
  const lines = steps.flatMap(({ name, ok, detail }) => {
    const [first, ...output] = printable(detail).trim().split("\n");
    const mark = ok ? paint("green", "ok    ") : paint("red", "failed");
    return [`${mark}  ${NAMES[name].padEnd(6)}  ${first}`, ...output.slice(-40).map((line) => `    ${line}`.trimEnd())];
  });
  return [...lines, ok ? "A run can land work here." : "A run cannot land work until that is mended."];
}
