import type { CommandAnswer } from "../../work/fleet/protocol.ts";
import { askCoordinator } from "../../work/fleet/relay-client.ts";

/** Has the coordinator run this command line, and ends as that did. */
export async function runRelayed(relay: string, args: string[]): Promise<void> {
  const { status, stdout, stderr } = await askCoordinator<CommandAnswer>(relay, { via: "command", args });
  process.stdout.write(stdout);
  process.stderr.write(stderr);
  process.exitCode = status;
}
