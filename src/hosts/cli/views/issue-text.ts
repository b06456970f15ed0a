import { oneLine, shellWords } from "../../../model/text.ts";
import type { IssueText } from "../../../model/tracker.ts";
import { paint } from "../output.ts";

/** What a terminal would hide or act on, and a model would read all the same. */
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;

export function issueTextLines({ id, title, description, outsiders, digest }: IssueText): string[] {
  if (outsiders.length === 0) return [`${paint("cyan", oneLine(id))} may be run as it reads now.`];
  // The margin keeps the text from passing for Coppice's own lines.
  const quoted = `${title}\n\n${description}`
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `${paint("dim", "│")} ${revealed(line)}`);
  return [
    `${paint("cyan", oneLine(id))} has text by ${oneLine(outsiders.join(" and "))}, without write access. An agent would be told:`,
    "",
    ...quoted,
    "",
    "To allow exactly this text, run:",
    `  coppice ${shellWords("allow", id, "--text", digest)}`,
  ];
}

function revealed(line: string): string {
  return line.replace(UNSEEN, (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase()}>`);
}
