import type { Command } from "commander";
import { openClient } from "../../../app/client.ts";
import { randomId } from "../../../model/ids.ts";
import { invocation, subcommand } from "../command.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "mcp",
    "serve the task and background tools over MCP, on standard input and output",
    "mcp",
  ).action(serve);
}

async function serve(this: Command): Promise<void> {
  const { serveTools } = await import("../../mcp/server.ts");
  serveTools(openClient({ ...invocation(this).options, conversation: randomId("mcp") }));
}
