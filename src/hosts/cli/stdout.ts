import { hasCode } from "../../model/errors.ts";

/** Standard output, if it is a terminal. */
export function terminal(): NodeJS.WriteStream | undefined {
  return process.stdout.isTTY ? process.stdout : undefined;
}

/** A reader that has had enough, such as `head`, is no failure. Whatever is under way still finishes. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (!hasCode(error, "EPIPE", "EIO")) process.exitCode = 1;
    });
  }
}
