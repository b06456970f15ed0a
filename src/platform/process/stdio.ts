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

/** Making pipes takes a process, so they are made several at a time. */
const PIPES_AT_ONCE = 16;

const sparePipes: { reader: number; writer: number }[] = [];
let making: Promise<void> | undefined;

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
  for (;;) {
    const pipe = sparePipes.pop();
    if (pipe) return { reader: new Socket({ fd: pipe.reader, writable: false }), writer: pipe.writer };
    making ??= makePipes().finally(() => {
      making = undefined;
    });
    await making;
  }
}

async function makePipes(): Promise<void> {
  const paths = Array.from({ length: PIPES_AT_ONCE }, temporaryPath);
  try {
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
    await promisify(execFile)("mkfifo", ["-m", "600", ...paths], { env });
    for (const path of paths) {
      const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      sparePipes.push({ reader, writer: openSync(path, constants.O_WRONLY) });
    }
  } finally {
    for (const path of paths) rmSync(path, { force: true });
  }
}

function temporaryPath(): string {
  return join(tmpdir(), `coppice-${randomUUID()}`);
}
