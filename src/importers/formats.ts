import { CoppiceError } from "../model/errors.ts";
import { readChecklist } from "./checklist/read.ts";
import { readExport } from "./coppice.ts";
import type { Place } from "./files.ts";
import type { Reader, SourceFile } from "./item.ts";

const READERS = { coppice: readExport, checklist: readChecklist, openspec: readChecklist, speckit: readChecklist };

export type FormatName = keyof typeof READERS;
export const FORMAT_NAMES = Object.keys(READERS) as FormatName[];

export interface OpenSource {
  format: FormatName;
  place: Place;
  files: SourceFile[];
  read: Reader;
  renumbers: boolean;
}

export function openSource(given: Place, asked?: FormatName): OpenSource {
  const place = given.isFile ? given : given.find("tasks.md");
  if (!place) throw new CoppiceError("not_found", `There is nothing to import at ${given.name}.`);
  const files = place.read();
  const text = files[0]?.text ?? "";
  const format = asked ?? (/^\s*\[?\s*\{/.test(text) ? "coppice" : checklistDialect(place, text));
  return { format, place, files, read: READERS[format], renumbers: format !== "coppice" };
}

function checklistDialect(place: Place, text: string): FormatName {
  if (/^\s*[-*+] +\[.\] +\W*T\d{3}/m.test(text)) return "speckit";
  return /[\\/]openspec[\\/]/i.test(place.absolute) ? "openspec" : "checklist";
}
