import stringWidth from "string-width";
import { paint, type Style } from "../output.ts";

/** The columns that text takes in a terminal. */
export function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Cuts plain text to a width, between whole characters. */
export function truncate(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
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
  return (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

export type Span = [text: string, style?: Style];

/** One line of styled spans, cut where the terminal ends. */
export function fitted(...spans: Span[]): string {
  let room = terminalWidth();
  let line = "";
  for (const [text, style] of spans) {
    if (room <= 0) break;
    const shown = truncate(text, room);
    room -= widthOf(text);
    line += style ? paint(style, shown) : shown;
  }
  return line;
}
