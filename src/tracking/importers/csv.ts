import { CsvError, type Info, parse } from "csv-parse/sync";

import type { SourceFile } from "./item.ts";
import type { Row } from "./json.ts";
import { plain } from "./plain.ts";
import { ForeignRecord } from "./record.ts";
import { type Remarks, refusal } from "./remarks.ts";

/** A spreadsheet may have a title and empty rows above its header. */
const MOST_ROWS_ABOVE = 20;

interface Header {
  columns: string[];
  line: number;
  /** Spreadsheets use a semicolon where the comma is for decimals. */
  delimiter: string;
}

/** The first row that has a column of this name, given as a pattern, among others. */
export function headerOf(text: string, column: string): Header | undefined {
  const cell = new RegExp(String.raw`(?:^|([,;\t|]))[ "]*${column}[ "]*(?:([,;\t|])|$)`, "i");
  for (const [index, typed] of text.split("\n", MOST_ROWS_ABOVE).entries()) {
    const line = plain(typed).normalize();
    const [, before, delimiter = before] = cell.exec(line) ?? [];
    const columns = delimiter
      ? line
          .split(delimiter)
          .map((name) => name.replaceAll('"', "").trim())
          .filter(Boolean)
      : [];
    if (delimiter && columns.length > 1) return { columns, line: index + 1, delimiter };
  }
  return undefined;
}

/** The rows under the header that has this column. A name that heads several columns, as Jira's "Labels" does, gives a list. */
export function csvRowsOf({ name, text }: SourceFile, column: string, rename = (name: string) => name): Row[] {
  const header = headerOf(text, column);
  if (!header)
    throw refusal(`${name}:1`, `expected a header row with a column for the title, such as "Summary" or "Title".`);
  const [head, ...rows] = recordsOf(text, name, header);
  const columns = head?.record.map((cell) => plain(cell).normalize().trim()) ?? [];
  const keys = columns.map(rename);
  return rows.flatMap(({ record, info }) => {
    const where = `${name}:${info.lines - record.join("").split("\n").length + 1}`;
    if (record.slice(columns.length).some((cell) => cell.trim() !== ""))
      throw refusal(
        where,
        `this row has more cells than the header. Put quotes around a cell that holds "${header.delimiter}".`,
      );
    // Exports that were joined end to end repeat it.
    if (record.every((cell, index) => cell.trim() === (columns[index] ?? ""))) return [];
    const cells = new Map<string, string | string[]>();
    for (const [index, cell] of record.entries()) {
      const key = keys[index] || `column ${index + 1}`;
      const earlier = cells.get(key);
      // The quote keeps a spreadsheet from taking the text for a formula.
      const value = cell.trim().replace(/^'(?=[=+\-@>])/, "");
      if (value !== "") cells.set(key, earlier === undefined ? value : [earlier, value].flat());
    }
    return [{ fields: Object.fromEntries(cells), where }];
  });
}

function recordsOf(text: string, name: string, { line, delimiter }: Header): { record: string[]; info: Info }[] {
  try {
    // The empty lines keep the parser's line numbers the file's.
    const table =
      "\n".repeat(line - 1) +
      text
        .split("\n")
        .slice(line - 1)
        .join("\n");
    const options = {
      delimiter,
      info: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_empty_values: true,
    };
    return parse(table, options) as never;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw refusal(
      `${name}:${error.lines}`,
      `the CSV is cut short or malformed (${error.message}). Fix it and import again.`,
    );
  }
}

/** Less the rows that a person or a spreadsheet has added around the issues, such as a total: they have no id and no status. */
export function issueRows(rows: Row[], idColumn: string, remarks: Remarks): ForeignRecord[] {
  const records = rows.map(({ fields, where }) => new ForeignRecord(fields, where, remarks));
  const hasId = (record: ForeignRecord) => /\d/.test(record.word(idColumn) ?? "");
  const isIssue = (record: ForeignRecord) => hasId(record) || record.peek("Status") !== undefined;
  if (!records.some(hasId)) return records;
  for (const record of records)
    if (!isIssue(record)) remarks.add("Skipped, as the row has no id and no status", record.where);
  return records.filter(isIssue);
}

/** An id that a spreadsheet may have taken for a number, and written as `10,023`, `10023.00` or `1.0023E+04`. */
export function idIn(record: ForeignRecord, column: string): string | undefined {
  const id = record.id(column);
  const [, first, rest = "", power] = /^(\d)(?:[.,](\d+))?e\+?(\d\d?)$/i.exec(id ?? "") ?? [];
  if (power === undefined) {
    const isGrouped = /^\d{1,3}(?:[,.' ]\d{3})+(?:[.,]00?)?$/.test(id ?? "");
    return (isGrouped ? id?.replace(/[,.' ](?=\d{3})/g, "") : id)?.replace(/^(\d+)[.,]0+$/, "$1");
  }
  if (rest.length >= Number(power)) return first + rest.slice(0, Number(power));
  throw refusal(
    record.where,
    `the ${column} "${id}" has been rounded by a spreadsheet, so it could be any of several issues. Export the file again, or save that column as text.`,
  );
}
