import { printable } from "./text.ts";

/** A line that names a failure, as test runners, compilers and package managers write them. */
const TELLING =
  /^\W*(not ok|FAIL(ED|URE)?\b|ERROR\b|E {2,}\S|panic:|fatal:|--- FAIL)|^\s*[✖✗✘×●] |\b\w*(Error|Exception)( \[\w+\])?:|\berror(\[\w+\]| TS\d+)?:|panicked at|: (command )?not found|^npm (error|ERR!) /;
/** Such lines that say only that something failed. */
const EMPTY =
  /^npm (error|ERR!) *($|code|path|workspace|location|command|Lifecycle|A complete log|errno|Run "npm help)|ELIFECYCLE|failing tests:|^\W*(FAIL(ED)?|error: \|-?)\W*$/;

/** Any lines before this one are Coppice's own, and all matter. */
const OUTPUT_BEGINS = /^The (check|set-up command) `/;

/** Begins a line, after a command's own, that says what the sandbox kept from it. */
export const SANDBOX_ADVICE = "The sandbox";

const MOST_SENTENCES = 10;

/** The few lines of a failed command's output that say what went wrong. With none that plainly do, they are its last. */
export function keyLines(output: string, most = 5): string[] {
  const all = printable(output).split("\n");
  const advice = all.filter(isSandboxAdvice);
  const lines = all.filter((line) => line.trim() !== "" && !EMPTY.test(line) && !advice.includes(line));
  const telling = [...new Set(lines.filter((line) => TELLING.test(line)).map((line) => line.trim()))];
  const chosen = telling.length > 0 ? telling.slice(0, most) : lines.slice(-most);
  return [
    ...chosen.map((line) => line.trim().slice(0, 200)),
    ...advice.slice(-most).map((line) => line.slice(0, 1000)),
  ];
}

/** A failure's first line, which says what failed, and then the lines of its output that matter. */
export function gistOf(detail: string, most?: number): string[] {
  const [first = "", ...rest] = printable(detail).trim().split("\n");
  const start = rest.findIndex((line) => OUTPUT_BEGINS.test(line));
  if (start < 0) return [first, ...keyLines(rest.join("\n"), most)];
  return [first, ...rest.slice(0, start).slice(0, MOST_SENTENCES), ...keyLines(rest.slice(start + 1).join("\n"), most)];
}

export function isSandboxAdvice(line: string): boolean {
  return new RegExp(`^${SANDBOX_ADVICE} (hides|does not let|withholds|lets) `).test(line);
}
