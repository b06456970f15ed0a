import { fstatSync, writeSync } from "node:fs";
import { hasCode } from "../../model/errors.ts";

// Node builds `process.stdout` when it is first used, and for a pipe that loads its whole network stack.
// That is a tenth of a short command's time, so plain output does without it.

const streams: { stdout?: NodeJS.WriteStream; stderr?: NodeJS.WriteStream } = {};
let mayBeTerminal: boolean | undefined;

/** Standard output, if it is a terminal. */
export function terminal(): NodeJS.WriteStream | undefined {
  mayBeTerminal ??= fstatSync(1).isCharacterDevice();
  return mayBeTerminal && process.stdout.isTTY ? process.stdout : undefined;
}

/** Once anything has used the stream, everything goes through it, to keep the order. */
export function writeOut(text: string): void {
  let rest = Buffer.from(text);
  try {
    while (!terminal() && !streams.stdout && rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch {
    // The stream knows how to wait for a full pipe, and reports anything worse.
  }
  if (rest.length > 0) process.stdout.write(rest);
}

/** A reader that has had enough, such as `head`, is no failure. Whatever is under way still finishes. */
export function tolerateClosedPipes(): void {
  const onError = (error: Error) => {
    if (!hasCode(error, "EPIPE", "EIO")) process.exitCode = 1;
  };
  for (const name of ["stdout", "stderr"] as const) {
    const build = Object.getOwnPropertyDescriptor(process, name)?.get;
    const get = () => (streams[name] ??= build?.call(process).on("error", onError));
    if (build) Object.defineProperty(process, name, { get });
  }
}
