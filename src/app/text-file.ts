import { statSync } from "node:fs";
import { resolve } from "node:path";
import { CoppiceError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { decodeText } from "../model/text.ts";
import { readBounded, STANDARD_INPUT } from "../platform/store/read-bounded.ts";

/** All of standard input, refused as soon as it passes `limit` bytes. */
export function readStandardInput(limit: number = LIMITS.taskFileBytes): string {
  return readText(STANDARD_INPUT, "Standard input", limit);
}

/** A file, pipe or device named on the command line, whose text is to go in a task. `-` is standard input. */
export function readTextFile(cwd: string, name: string): string {
  if (name === "-") return readStandardInput();
  const path = resolve(cwd, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new CoppiceError("not_found", `There is no file ${name}. Check the path.`);
  return readText(path, name, LIMITS.taskFileBytes);
}

function readText(path: string, name: string, limit: number): string {
  return decodeText(readBounded(path, name, limit), name);
}
