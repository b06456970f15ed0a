import type { Command } from "commander";
import type { FleetAddress } from "../../work/fleet/connection.ts";
import { nonEmpty } from "./command.ts";

export interface QueueFlags {
  queue?: string | true;
  remote?: string;
}

export function withQueueOptions(command: Command, purpose: string): Command {
  return command
    .option("--queue [url]", `${purpose} (with no URL: $COPPICE_QUEUE_URL)`)
    .option("--remote <name>", "the git remote that the machines share (default: origin)", nonEmpty);
}

export async function fleetAddress({ queue, remote }: QueueFlags): Promise<FleetAddress> {
  // Any process, an agent included, can read another's arguments. A title overwrites them.
  process.title = "coppice";
  const { takeDatabaseUrl } = await import("../../work/fleet/address.ts");
  return { url: takeDatabaseUrl(queue === true ? undefined : queue), remote };
}
