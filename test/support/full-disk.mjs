// Runs commands in the current folder with less and less room, and prints what each said and what is there afterwards.
// With "tmpfs" the folder is a small file system that gets filled. With "ulimit" no file may grow past the room.
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, statfsSync, writeFileSync } from "node:fs";

// The `sh` of macOS counts in kilobytes, where POSIX says 512 bytes.
const BLOCKS_PER_KILOBYTE = process.platform === "darwin" ? 1 : 2;

const [cli, how] = process.argv.slice(2);
const coppice = (...args) => JSON.parse(execFileSync(process.execPath, [cli, "--json", ...args]));

function withRoom(kilobytes, ...args) {
  const { bavail, bsize } = statfsSync(".");
  if (how === "tmpfs") writeFileSync("filler", Buffer.alloc(bavail * bsize - kilobytes * 1024));
  const limit = how === "ulimit" ? `ulimit -f ${kilobytes * BLOCKS_PER_KILOBYTE};` : "";
  const command = ["-c", `${limit} exec "$@"`, "sh", process.execPath, cli, "--json", ...args];
  const { status, stderr } = spawnSync("sh", command, { encoding: "utf8" });
  rmSync("filler", { force: true });
  return status === 0 ? "ok" : stderr;
}

execFileSync("git", ["init", "--quiet", "--template="]);
coppice("init");
const { id } = coppice("add", "Target");
const description = "text ".repeat(8000).trim();
const rounds = [0, 36, 80, 1000].map((room) => ({
  name: `room-${room}`,
  add: withRoom(room, "add", `room-${room}`, "-d", description),
  edit: withRoom(room, "edit", id, "--label", `room-${room}`, "-d", `${room} ${description}`),
  note: withRoom(room, "note", id, `room-${room}`),
}));
console.log(JSON.stringify({ rounds, description, tasks: coppice("export"), findings: coppice("doctor") }));
