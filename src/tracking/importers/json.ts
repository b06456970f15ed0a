import { messageOf } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import type { SourceFile } from "./item.ts";
import { refusal } from "./remarks.ts";

export type Fields = Record<string, unknown>;

export interface Row {
  fields: Fields;
  where: string;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** SQLite would end a text at a NUL. */
function withoutNul(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replaceAll("\0", "") : value;
}

export function parseJson(text: string, name: string, firstLine = 1): unknown {
  try {
    return JSON.parse(text, text.includes("\\u0000") ? withoutNul : undefined);
  } catch (error) {
    const conflict = text.search(/^(<{7}|={7}|>{7})/m);
    const line = firstLine + text.slice(0, conflict < 0 ? faultOffset(text) : conflict).split("\n").length - 1;
    const fault =
      conflict < 0
        ? `the JSON is cut short or malformed (${oneLine(messageOf(error))})`
        : "a merge conflict is unresolved";
    throw refusal(`${name}:${line}`, `${fault}. Fix it and import again.`);
  }
}

/** V8 gives a position for only some faults, so this finds the longest start of the text that could still be JSON. */
function faultOffset(text: string): number {
  let [good, bad] = [0, text.trimEnd().length + 1];
  while (bad - good > 1) {
    const length = (good + bad) >>> 1;
    if (couldContinue(text.slice(0, length))) good = length;
    else bad = length;
  }
  return good;
}

function couldContinue(start: string): boolean {
  try {
    JSON.parse(start);
    return true;
  } catch (error) {
    const message = messageOf(error);
    return message.startsWith("Unexpected end") || Number(/at position (\d+)/.exec(message)?.[1]) >= start.length;
  }
}

/** The objects of a JSON Lines file, or of one JSON array, which is what `--json` flags print. */
export function* rowsOf({ name, text }: SourceFile): Generator<Row> {
  if (text.trimStart().startsWith("[")) {
    const values = parseJson(text, name) as unknown[];
    for (const [index, value] of values.entries()) yield row(value, `${name}, item ${index + 1}`);
    return;
  }
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() !== "") yield row(parseJson(line.trim(), name, index + 1), `${name}:${index + 1}`);
  }
}

function row(value: unknown, where: string): Row {
  if (!isFields(value)) throw refusal(where, "expected a JSON object that describes one task.");
  return { fields: value, where };
}
