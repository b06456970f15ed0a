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
  const { localTools } = await import("../../mcp/local-tools.ts");
  serveTools(localTools(invocation(this).options));
}
