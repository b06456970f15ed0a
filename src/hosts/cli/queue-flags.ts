import type { Command } from "commander";
import { nonEmpty } from "./command.ts";

export interface QueueFlags {
  queue?: string | true;
  remote?: string;
}

export function withQueueOptions(command: Command, purpose: string): Command {
  return command
    .option("--queue [url]", `${purpose} (with no URL: $COPPICE_QUEUE_URL)`)
    .option("--remote <name>", "the git remote through which work travels (default: origin)", nonEmpty);
}

/** With no URL, the operation takes the one in the environment. */
export function queueFrom({ queue, remote }: QueueFlags): { url?: string; remote?: string } {
  // Any process, an agent included, can read another's arguments. A title overwrites them.
  process.title = "coppice";
  return { url: queue === true ? undefined : queue, remote };
}
