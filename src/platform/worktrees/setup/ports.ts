import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CoppiceError, hasCode } from "../../../model/errors.ts";
import { isLocked, type Lock, takeLock } from "../../process/lock.ts";

const PORTS_EACH = 10;
/** Below those that systems hand out by themselves. */
const [FIRST, BLOCKS] = [20_000, 1000];

/** Ten ports that are free now, and that no other worktree of this user's has until the lock is released. */
export async function reservePorts(): Promise<{ first: number; lock: Lock }> {
  const folder = join(tmpdir(), `coppice-ports-${process.getuid?.()}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const start = Math.floor(Math.random() * BLOCKS);
  for (let tried = 0; tried < BLOCKS; tried++) {
    const first = FIRST + ((start + tried) % BLOCKS) * PORTS_EACH;
    const path = join(folder, `${first}`);
    const lock = isLocked(path) ? undefined : takeLock(path);
    const free = lock && (await Promise.all(Array.from({ length: PORTS_EACH }, (_, index) => isFree(first + index))));
    if (lock && free?.every(Boolean)) return { first, lock };
    lock?.release();
  }
  throw new CoppiceError(
    "limit_exceeded",
    `No ${PORTS_EACH} ports in a row are free between ${FIRST} and ${FIRST + BLOCKS * PORTS_EACH}.`,
  );
}

function isFree(port: number): Promise<boolean> {
  return new Promise((settle) => {
    const server = createServer().on("error", (error) => settle(!hasCode(error, "EADDRINUSE")));
    server.listen(port, "127.0.0.1", () => server.close(() => settle(true)));
  });
}
