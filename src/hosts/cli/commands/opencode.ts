import { join } from "node:path";
import type { Command } from "commander";
import { invocation, withCommonOptions } from "../command.ts";

/** What the OpenCode plugin, its loader and the library ask of the command. */
export function register(program: Command): void {
  const opencode = program.command("opencode", { hidden: true });
  opencode.command("path").action(function () {
    invocation(this).out.print(join(import.meta.dirname, "opencode.js"));
  });
  withCommonOptions(program.command("operations", { hidden: true })).action(async function () {
    await (await import("../../../app/pipe-server.ts")).servePipe(invocation(this).options);
  });
}
