import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../model/errors.ts";
import type { ToolAnswer } from "../tools/answer.ts";
import { describeTool, type ToolName } from "../tools/definitions.ts";

/** What the server offers, and who answers. The answers need not come from this machine. */
export interface ToolService {
  tools: ToolName[];
  call(name: string, args: unknown): Promise<ToolAnswer>;
}

/** Serves on standard input and output, until the client closes them. */
export function serveTools({ tools, call }: ToolService): void {
  serveStdio(() => {
    // The plain handlers, since the tools check their own arguments and word their own errors for every host.
    const { server } = new McpServer({ name: manifest.name, version: manifest.version });
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler("tools/list", () => ({ tools: tools.map(describeTool) }));
    server.setRequestHandler("tools/call", async ({ params }) => {
      const { text, isError } = await call(params.name, params.arguments).catch((error) => ({
        text: messageOf(error),
        isError: true,
      }));
      return { content: [{ type: "text", text }], isError };
    });
    return server;
  });
}
