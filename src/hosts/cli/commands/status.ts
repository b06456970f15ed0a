import type { Command } from "commander";
import { status } from "../../../app/operations/overviews.ts";
import { listWorkers } from "../../../app/operations/running.ts";
import { type CommandContext, inProject, subcommand } from "../command.ts";
import { type QueueFlags, queueFrom, withQueueOptions } from "../queue-flags.ts";
import { overviewPage } from "../views/overview.ts";

export function register(program: Command): void {
  const command = subcommand(program, "status", "show what is under way, what is next and what needs you", "status");
  withQueueOptions(command, "list this queue's workers even with no run").action(inProject(showStatus));
}

async function showStatus({ client, out }: CommandContext, flags: QueueFlags): Promise<void> {
  const result = await client.call(status, {});
  if (flags.queue !== undefined) result.workers = await client.call(listWorkers, { queue: queueFrom(flags) });
  out.result(result, () => overviewPage(result));
}
