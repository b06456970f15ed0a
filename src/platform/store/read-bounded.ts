import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { hasCode } from "../../model/errors.ts";
import { checkSize } from "../../model/limits.ts";

/** By descriptor, since Linux cannot open a socket by name, and Node gives its children sockets. */
export const STANDARD_INPUT = "/dev/stdin";

const CHUNK_BYTES = 64 * 1024;
const POLL_MS = 5;

/**
 * The bytes of a file, pipe or device, refused as soon as they pass `limit`. A pipe or device states no size, and may
 * never end. `used` is how much of the limit other files have taken.
 */
export function readBounded(path: string, name: string, limit: number, used = 0): Buffer {
  const descriptor = path === STANDARD_INPUT ? 0 : openSync(path, "r");
  try {
    const { size } = fstatSync(descriptor);
    checkSize(name, used + size, limit);
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunks: Buffer[] = [];
    let total = used;
    for (let count = readSome(descriptor, buffer); count > 0; count = readSome(descriptor, buffer)) {
      total += count;
      checkSize(name, total, limit);
      chunks.push(Buffer.from(buffer.subarray(0, count)));
    }
    return Buffer.concat(chunks);
  } finally {
    if (path !== STANDARD_INPUT) closeSync(descriptor);
  }
}

/** Blocks even where another program has made the descriptor non-blocking. Gives 0 at the end. */
function readSome(descriptor: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (error) {
      if (!hasCode(error, "EAGAIN")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
    }
  }
}
