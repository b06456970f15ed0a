import type { Command } from "commander";
import { overview } from "../../../app/queries/overview.ts";
import { type Context, inProject, subcommand } from "../command.ts";
import { fleetAddress, type QueueFlags, withQueueOptions } from "../queue-flags.ts";
import { overviewPage } from "../views/overview.ts";

export function register(program: Command): void {
  const command = subcommand(program, "status", "show what is under way, what is next and what needs you", "status");
  withQueueOptions(command, "list this queue's workers even with no run").action(inProject(status));
}

async function status({ workspace, out }: Context, flags: QueueFlags): Promise<void> {
  const result = overview(workspace);
  if (flags.queue !== undefined) {
    const { askForWorkers } = await import("../../../work/fleet/roster.ts");
    result.workers = await askForWorkers(workspace, await fleetAddress(flags));
  }
  out.result(result, () => overviewPage(result));
}
