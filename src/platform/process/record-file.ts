import { readFileSync } from "node:fs";
import { hasCode } from "../../model/errors.ts";
import { replaceFile } from "../store/disk.ts";

/** A reader sees all of it or none, whenever the writer is killed. */
export function writeRecordFile(path: string, value: unknown): void {
  replaceFile(path, JSON.stringify(value), { flush: false });
}

/** Undefined if there is none. A power cut can also leave one empty. */
export function readRecordFile<T>(path: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}
