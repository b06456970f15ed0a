import { oneLine } from "../../../model/text.ts";
import { paint } from "../output.ts";

export function withLines(row: string, lines: string[]): string {
  return [row, ...lines.map((line) => paint("dim", oneLine(line)))].join("\n    ");
}

export function name({ id, title }: { id: string; title: string }): string {
  return `${paint("cyan", oneLine(id))}  ${oneLine(title)}`;
}

export function section(heading: string, rows: string[], limit = rows.length): string[] {
  const more = rows.length > limit ? [`and ${rows.length - limit} more`] : [];
  return rows.length === 0
    ? []
    : ["", paint("bold", `${heading}:`), ...[...rows.slice(0, limit), ...more].map((row) => `  ${row}`)];
}
