import type { Command } from "commander";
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
  const { options } = invocation(this);
  const relay = process.env.COPPICE_RELAY;
  if (relay) serveTools((await import("../../mcp/relayed-tools.ts")).relayedTools(relay, options.cwd));
  else serveTools((await import("../../mcp/local-tools.ts")).localTools(options));
}
