import { readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../src/model/errors.ts";
import { installNode24 } from "../test/support/programs.ts";
import { leaveOut } from "./report.ts";
import { CLI, exec, scratch } from "./support.ts";

const ROOT = join(import.meta.dirname, "..");

/** The command as a user gets it: packed, and installed with its dependencies. Failing that, the checkout's. */
export function packedCli(): string {
  const prefix = scratch();
  exec(ROOT, "npm", "pack", "--pack-destination", prefix);
  const flags = ["--global", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--prefix", prefix];
  try {
    exec(prefix, "npm", "install", ...flags, `./${readdirSync(prefix)[0]}`);
    return join(prefix, "bin/coppice");
  } catch (error) {
    leaveOut("the packed tarball", `npm could not install it (${cause(error)}), so dist/ is measured instead.`);
    return CLI;
  }
}

export interface Runtime {
  node: string;
  /** From 24 on, Node has both a compile cache and SQLite. */
  isRecent: boolean;
}

/** Node 24 or later, and the running Node too if that is older. */
export function runtimes(): Runtime[] {
  const running = { node: process.execPath, isRecent: Number.parseInt(process.versions.node, 10) >= 24 };
  if (running.isRecent) return [running];
  try {
    const node = installNode24();
    exec(".", node, "-e", "0");
    return [{ node, isRecent: true }, running];
  } catch (error) {
    leaveOut("Node 24", `it could not be installed into .cache/node-24 and run (${cause(error)}).`);
    return [running];
  }
}

function cause(error: unknown): string {
  const message = messageOf(error);
  return /^npm (error|ERR!) .*/m.exec(message)?.[0] ?? message.replace(/\n.*/s, "");
}
