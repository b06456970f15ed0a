import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { constants, openSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { promisify } from "node:util";

// Node connects a child through sockets, and Linux cannot open a socket by name. A command that reads `/dev/stdin`
// or writes to `/dev/stderr` would fail there, though it works in a terminal. So commands get a file and a real pipe.

/** A descriptor from which this text can be read. */
export function openInput(text: string): number {
  const path = temporaryPath();
  try {
    writeFileSync(path, text, { flag: "wx", mode: 0o600 });
    return openSync(path, "r");
  } finally {
    rmSync(path, { force: true });
  }
}

export async function openPipe(): Promise<{ reader: Readable; writer: number }> {
  const path = temporaryPath();
  try {
    await promisify(execFile)("mkfifo", ["-m", "600", path], { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    return { reader: new Socket({ fd, writable: false }), writer };
  } finally {
    rmSync(path, { force: true });
  }
}

function temporaryPath(): string {
  return join(tmpdir(), `coppice-${randomUUID()}`);
}
