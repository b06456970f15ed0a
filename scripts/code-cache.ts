import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { BYTECODE_SUFFIX } from "../src/hosts/cli/bytecode.ts";

/** Runs the command, and then saves what V8 has compiled of each chunk. That includes what earlier runs saved. */
const RECORDER = `
  const vm = require("node:vm");
  vm.Script = class extends vm.Script {
    constructor(source, options) {
      super(source, options);
      process.on("exit", () => fs.writeFileSync(options.filename + "${BYTECODE_SUFFIX}", this.createCachedData()));
    }
  };
  require(process.argv[1]);`;

/** V8 compiles a function when it is first called, so the cache holds just what these commands need. */
export function recordCodeCache(): void {
  const [cli, cwd] = [resolve("dist/cli.cjs"), mkdtempSync(join(tmpdir(), "coppice-build-"))];
  const exec = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, env: { PATH: process.env.PATH, COPPICE_ACTOR: "build" }, stdio: "pipe" });
  try {
    exec("git", "init");
    exec(process.execPath, cli, "init");
    const { id } = JSON.parse(`${exec(process.execPath, cli, "add", "First", "--json")}`);
    // Reading a new file is not everyday work.
    exec(process.execPath, cli, "ready");
    for (const command of ["ready", "search First", `show ${id}`, `note ${id} Seen`, "claim", `done ${id}`, "add Next"])
      exec(process.execPath, "-e", RECORDER, "--", cli, ...command.split(" "));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
