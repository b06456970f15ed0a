import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const BLOCK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** The objects of a JSON Lines file from the last to the first, read only as they are taken. Torn lines are skipped. */
export function* recordsNewestFirst<T extends object>(path: string): Generator<T> {
  for (const line of linesNewestFirst(path)) {
    const record = parse(new TextDecoder().decode(line));
    if (record && typeof record === "object") yield record as T;
  }
}

function* linesNewestFirst(path: string): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    /** The later blocks of a line whose start has not been reached. */
    let rest: Buffer[] = [];
    for (let end = fstatSync(file).size; end > 0; end -= BLOCK_BYTES) {
      let block = Buffer.alloc(Math.min(end, BLOCK_BYTES));
      readSync(file, block, 0, block.length, end - block.length);
      for (let at = block.lastIndexOf(NEWLINE); at >= 0; at = block.lastIndexOf(NEWLINE)) {
        yield Buffer.concat([block.subarray(at + 1), ...rest]);
        [block, rest] = [block.subarray(0, at), []];
      }
      rest.unshift(block);
    }
    yield Buffer.concat(rest);
  } finally {
    closeSync(file);
  }
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
