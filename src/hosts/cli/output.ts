import { styleText } from "node:util";
import { printable } from "../../model/text.ts";
import { terminal, tolerateClosedPipes, writeOut } from "./stdout.ts";

export type Style = Parameters<typeof styleText>[0];

/** Colours text when standard output is a terminal that wants colour. */
export function paint(style: Style, text: string): string {
  return terminal()?.hasColors() ? styleText(style, text) : text;
}

/** Standard output carries the result alone. Everything else goes to standard error. */
export class Output {
  readonly json: boolean;
  readonly #warned = new Set<string>();

  constructor(json: boolean) {
    this.json = json;
  }

  /** Prints `value` with `--json`, and otherwise what `render` gives, which must have made task text printable. */
  result(value: unknown, render: () => string | string[]): void {
    this.print(this.json ? JSON.stringify(value) : render());
  }

  print(lines: string | string[]): void {
    if (lines.length > 0) writeOut(`${Array.isArray(lines) ? lines.join("\n") : lines}\n`);
  }

  /** Says each thing once. */
  warn(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    tolerateClosedPipes();
    process.stderr.write(`warning: ${printable(message)}\n`);
  }
}
