import { paint, type Style } from "../output.ts";
import { terminal } from "../stdout.ts";

/** The columns that text takes in a terminal. */
export function widthOf(text: string): number {
  if (/^[ -~\u00c0-\u024f…─-▟]*$/.test(text)) return text.length;
  // Its emoji patterns take as long to compile as Node takes to start. The bundler runs a `require` only when reached.
  const { default: stringWidth }: typeof import("string-width") = require("string-width");
  return stringWidth(text);
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Cuts plain text to a width, between whole characters. */
export function truncate(text: string, width: number): string {
  if (width === Number.POSITIVE_INFINITY || widthOf(text) <= width) return text;
  let kept = "";
  let used = 1;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    used += widthOf(segment);
    if (used > width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** A pipe gets whole lines. */
export function terminalWidth(): number {
  return terminal()?.columns || Number.POSITIVE_INFINITY;
}

export type Span = [text: string, style?: Style];

/** One line of styled spans, cut where the terminal ends. */
export function fitted(...spans: Span[]): string {
  let room = terminalWidth();
  let line = "";
  for (const [text, style] of spans) {
    if (room <= 0) break;
    const shown = truncate(text, room);
    if (Number.isFinite(room)) room -= widthOf(text);
    line += style ? paint(style, shown) : shown;
  }
  return line;
}
