import { type ChildProcessByStdio, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { findPostgres } from "./programs.ts";

export const PASSWORD = "hush-7f3a";

/** A server of its own, on a free loopback port, that asks for a password. */
export async function startPostgres() {
  const programs = findPostgres() ?? "";
  if (!programs) throw new Error("This needs PostgreSQL: apt-get install postgresql, or brew install postgresql@17");
  const dir = mkdtempSync(join(tmpdir(), "coppice-postgres-"));
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(dir, user.uid, user.gid);
  writeFileSync(join(dir, "password"), PASSWORD);
  // On macOS the server does not start without a locale.
  const options = { ...user, cwd: dir, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const account = ["-U", "coppice", "--pwfile=password", "-A", "scram-sha-256"];
  execFileSync(join(programs, "initdb"), ["-D", "data", "-E", "UTF8", "--no-sync", ...account], options);
  const port = await freePort();

  let server: ChildProcessByStdio<null, null, Readable>;
  async function start() {
    const args = ["-D", "data", "-h", "127.0.0.1", "-p", `${port}`, "-k", ""];
    server = spawn(join(programs, "postgres"), args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    await new Promise((resolve, reject) => {
      server.on("exit", (status) => reject(new Error(`PostgreSQL exited with ${status}`)));
      createInterface(server.stderr).on(
        "line",
        (line) => line.includes("ready to accept connections") && resolve(line),
      );
    });
  }
  /** As in a crash: no checkpoint, and no word to its clients. */
  async function crash() {
    if (server.kill("SIGQUIT")) await once(server, "exit");
  }
  await start();
  return {
    url: `postgres://coppice:${PASSWORD}@127.0.0.1:${port}/postgres`,
    start,
    crash,
    remove: () => crash().then(() => rmSync(dir, { recursive: true, force: true })),
  };
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
