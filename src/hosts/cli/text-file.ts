import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { checkSize, LIMITS } from "../../model/limits.ts";
import { decodeText } from "../../model/text.ts";

/** A file named on the command line, whose text is to go in a task. `-` is standard input. */
export function readTextFile(cwd: string, name: string): string {
  if (name === "-") return decodeText(readFileSync(0), "Standard input");
  const path = resolve(cwd, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new CoppiceError("not_found", `There is no file ${name}. Check the path.`);
  checkSize(name, stats.size, LIMITS.taskFileBytes);
  return decodeText(readFileSync(path), name);
}
