import { guessStatus } from "../../../model/status-words.ts";
import type { Status } from "../../../model/task.ts";
import { type ChecklistEntry, entriesUnder } from "./entry.ts";

const TICK = /^[x✓✔✅☑]/iu;
const SKIPPED = /^(?:omitid|pulad|ignor|übersprungen|пропущ|スキップ|跳过|跳過|건너)/iu;
const FINISHED = "done|completed?|finished|implemented|shipped";
/** Set off from the title, which may itself end in such a word. */
const FINISHED_TITLE = new RegExp(
  String.raw`(?:[([✅✓✔]|\s[-–—])[\s*✅]*(?:${FINISHED})(?:[\s*✅]*$|[)\]]|,? \(?\d)`,
  "iu",
);
const FINISHED_LINE = new RegExp(
  String.raw`^[\s>*_-]*status[*_]*:[^\p{L}\n]*(?:${FINISHED})(?![ \t]*[\p{L}|/])`,
  "imu",
);

export function isTick(mark: string | undefined): boolean {
  return TICK.test(mark ?? "");
}

/** Only a tick means done. The plan's legend may say that another mark means skipped or blocked. */
export function markReader(plan: string): (mark: string) => Status {
  const known = new Map<string, Status>();
  const meaningOf = (mark: string): Status => {
    const escaped = [...mark].map((character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join("");
    const legend = new RegExp(String.raw`\[${escaped}\](?:\x60\s*[=:–—-]?|\s*[=:])\s*(\p{L}+)`, "iu").exec(plan)?.[1];
    // Beside `[P]` for parallel, `[S]` is for sequential, and beside `[M]` or `[L]` for small.
    const usual = /^s$/i.test(mark) && !/^\s*[-*+] \[[PML]\]/m.test(plan) ? "cancelled" : undefined;
    const status = legend === undefined ? usual : SKIPPED.test(legend) ? "cancelled" : guessStatus(legend);
    return status === "cancelled" || status === "blocked" ? status : "open";
  };
  return (mark) => {
    if (mark === "" || isTick(mark)) return mark ? "done" : "open";
    if (!known.has(mark)) known.set(mark, meaningOf(mark));
    return known.get(mark) ?? "open";
  };
}

export function saysItIsFinished({ prose }: ChecklistEntry): boolean {
  return prose.some(({ text, isCode }) => !isCode && FINISHED_LINE.test(text));
}

/** For a task with no box of its own: its title or a status line says so, or every step under it is ticked. */
export function isMarkedDone(entry: ChecklistEntry): boolean {
  if (FINISHED_TITLE.test(entry.text) || saysItIsFinished(entry)) return true;
  const marks = entriesUnder(entry).flatMap(({ mark }) => mark ?? []);
  return marks.length > 0 ? marks.every(isTick) : /^(?:\d+\. )?[✅✓✔]|[✅✓✔]\uFE0F?$/u.test(entry.text);
}
