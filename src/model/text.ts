import { stripVTControlCharacters } from "node:util";
import { CoppiceError } from "./errors.ts";

/** Decodes UTF-8, dropping a byte order mark unless the text is to be written back. `lossy` marks bad bytes instead. */
export function decodeText(bytes: Uint8Array, name: string, { keepBom = false, lossy = false } = {}): string {
  try {
    return new TextDecoder("utf-8", { fatal: !lossy, ignoreBOM: keepBom }).decode(bytes);
  } catch (cause) {
    throw new CoppiceError("invalid_input", `${name} is not UTF-8 text. Save it as UTF-8 and try again.`, { cause });
  }
}

const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot move a terminal's cursor, recolour it or reorder it. Newlines and tabs stay. */
export function printable(text: string): string {
  return text.search(CONTROLS) < 0 ? text : stripVTControlCharacters(text).replace(CONTROLS, "");
}

export function oneLine(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return printable(text).replace(/\s*[\n\t]\s*/g, " ");
}

/** The same for names that differ only in capitals, or in how an accent is encoded. Not for showing. */
export function foldCase(name: string): string {
  // Either direction alone leaves pairs apart, such as ß and ẞ.
  return name.toLowerCase().toUpperCase().normalize();
}

/** Keeps the end, where a failing program says why. */
export function keepTail(text: string, limit: number): string {
  return text.length <= limit ? text : `[${text.length - limit} earlier characters cut]\n${text.slice(-limit)}`;
}

export function keepHead(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit)}\n[${text.length - limit} more characters cut]`;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : many}`;
}

/** A command line in which `sh` takes each of these as one word, exactly as it is. */
export function shellWords(...words: string[]): string {
  return words.map((word) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** A command for a message to suggest. An id comes from a file's name, so it is quoted to be safe to paste. */
export function suggestion(...args: string[]): string {
  return `"coppice ${shellWords(...args)}"`;
}

/** A Markdown code block, with a fence longer than any in the code. */
export function fenced(code: string): string {
  const fence = (code.match(/`{3,}/g) ?? []).reduce(
    (longest, run) => (run.length < longest.length ? longest : `${run}\``),
    "```",
  );
  return `${fence}\n${code}\n${fence}`;
}

/** For a message that may quote a URL as the user typed it. */
export function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/[^\s/:]*:)\S*@/g, "$1***@").replace(/([?&]password=)[^\s&]+/gi, "$1***");
}

/** Whether the path is one of these, or lies under one. */
export function isWithin(path: string, parents: readonly string[]): boolean {
  return parents.some((parent) => `${path}/`.startsWith(parent.endsWith("/") ? parent : `${parent}/`));
}
