import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../../package.json" with { type: "json" };
import type { Client } from "../../app/client.ts";
import { listTools, useTool } from "../../app/tools/operations.ts";
import type { DelegationEvent } from "../../model/capabilities/sessions.ts";
import { messageOf } from "../../model/errors.ts";

/** Serves on standard input and output, until the agent closes them. */
export function serveTools(client: Client): void {
  serveStdio(() => {
    // The plain handlers, since the tools check their own arguments and word their own errors for every host.
    const { server } = new McpServer({ name: manifest.name, version: manifest.version });
    server.registerCapabilities({ tools: {}, logging: {} });
    const emit = (event: DelegationEvent) =>
      void server.sendLoggingMessage({ level: "info", data: logged(event) }).catch(() => {});
    server.setRequestHandler("tools/list", async () => ({ tools: await client.call(listTools, {}) }));
    server.setRequestHandler("tools/call", async ({ params }) => {
      const { text, isError } = await client
        .call(useTool, { name: params.name, args: params.arguments }, { emit })
        .catch((error) => ({
          text: messageOf(error),
          isError: true,
        }));
      return { content: [{ type: "text", text }], isError };
    });
    return server;
  });
}

function logged(event: DelegationEvent): object {
  const session = "session" in event ? event.session?.id : undefined;
  return { type: event.type, session, ...("reason" in event && { reason: event.reason }) };
}
