import { join } from "node:path";
import type { Command } from "commander";
import { invocation } from "../command.ts";

/** What the OpenCode plugin and its loader ask of the command. */
export function register(program: Command): void {
  const opencode = program.command("opencode", { hidden: true });
  opencode.command("path").action(function () {
    invocation(this).out.print(join(import.meta.dirname, "opencode.js"));
  });
  opencode.command("serve").action(async () => (await import("../../opencode/store-server.ts")).serveStore());
}
