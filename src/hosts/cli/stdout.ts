import { fstatSync, writeSync } from "node:fs";
import { hasCode } from "../../model/errors.ts";

// Node builds `process.stdout` when it is first used, and for a pipe that loads its whole network stack.
// That is a tenth of a short command's time, so one that only prints its answer does without it.

let usesStreams = false;
let mayBeTerminal: boolean | undefined;

/** Standard output, if it is a terminal. */
export function terminal(): NodeJS.WriteStream | undefined {
  mayBeTerminal ??= fstatSync(1).isCharacterDevice();
  return mayBeTerminal && process.stdout.isTTY ? process.stdout : undefined;
}

/** Once the streams are in use, everything goes through them, to keep the order. */
export function writeOut(text: string): void {
  let rest = Buffer.from(text);
  try {
    while (!usesStreams && !terminal() && rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch {
    // The stream knows how to wait for a full pipe, and reports anything worse.
  }
  if (rest.length === 0) return;
  tolerateClosedPipes();
  process.stdout.write(rest);
}

/**
 * Call before anything writes to `process.stdout` or `process.stderr`. A reader that has had enough, such as `head`,
 * is then no failure, and whatever is under way still finishes.
 */
export function tolerateClosedPipes(): void {
  if (usesStreams) return;
  usesStreams = true;
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (!hasCode(error, "EPIPE", "EIO")) process.exitCode = 1;
    });
  }
}
