import { readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { CoppiceError } from "../../../model/errors.ts";
import { checkSize, LIMITS } from "../../../model/limits.ts";
import { decodeText } from "../../../model/text.ts";
import type { HubNode, IndexedNode } from "./node.ts";

/** Line coverage from an LCOV report. */
export class Coverage {
  readonly #root: string;
  readonly #writtenAt: number;
  /** Whether each line that can run did, by path from the root. A file may have a record for each test run. */
  readonly #files = new Map<string, Map<number, boolean>>();

  constructor(root: string, report: string) {
    const stats = statSync(join(root, report), { throwIfNoEntry: false });
    if (!stats?.isFile()) {
      throw new CoppiceError("not_found", `The coverage report ${report} is missing. Run the tests with coverage.`);
    }
    checkSize(report, stats.size, LIMITS.importBytes);
    this.#root = root;
    this.#writtenAt = stats.mtimeMs;

    let lines = new Map<number, boolean>();
    const text = decodeText(readFileSync(join(root, report)), report);
    for (const [, file, line, hits] of text.matchAll(/^[ \t]*(?:SF:(.+)|DA:(\d+),(\d+))/gm)) {
      if (file === undefined) lines.set(Number(line), lines.get(Number(line)) || Number(hits) > 0);
      else {
        const path = sourcePath(root, report, file.trim().replaceAll("\\", "/"));
        lines = this.#files.get(path) ?? new Map();
        this.#files.set(path, lines);
      }
    }
    if (this.#files.size === 0) {
      throw new CoppiceError("invalid_input", `${report} names no source file, so it is not an LCOV report.`);
    }
  }

  of({ path, startLine, endLine }: IndexedNode): HubNode["coverage"] {
    // The report's line numbers mean nothing for a file that was edited after it.
    if ((statSync(join(this.#root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0) > this.#writtenAt) return null;
    const inside = [...(this.#files.get(path) ?? [])].filter(([line]) => startLine <= line && line <= endLine);
    return inside.length === 0 ? null : { covered: inside.filter(([, ran]) => ran).length, total: inside.length };
  }
}

/** Tools write paths in full, or from where they ran: the root, or a package above the report. */
function sourcePath(root: string, report: string, file: string): string {
  let folder = dirname(report);
  while (folder !== "." && !statSync(resolve(root, folder, file), { throwIfNoEntry: false })) folder = dirname(folder);
  return relative(root, resolve(root, folder, file)).replaceAll(sep, "/");
}
