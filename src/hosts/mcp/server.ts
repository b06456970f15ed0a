import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../../package.json" with { type: "json" };
import type { ToolAnswer } from "../../app/tools/answer.ts";
import { describeTool, type ToolName } from "../../app/tools/definitions.ts";
import type { DelegationEvent } from "../../model/capabilities/sessions.ts";
import { messageOf } from "../../model/errors.ts";

/** What the server offers, and who answers. The answers need not come from this machine. */
export interface ToolService {
  tools: ToolName[];
  call(name: string, args: unknown): Promise<ToolAnswer>;
  observe?(observer: (event: DelegationEvent) => void): void;
}

/** Serves on standard input and output, until the client closes them. */
export function serveTools({ tools, call, observe }: ToolService): void {
  serveStdio(() => {
    // The plain handlers, since the tools check their own arguments and word their own errors for every host.
    const { server } = new McpServer({ name: manifest.name, version: manifest.version });
    server.registerCapabilities({ tools: {}, logging: {} });
    observe?.((event) => void server.sendLoggingMessage({ level: "info", data: logged(event) }).catch(() => {}));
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

function logged(event: DelegationEvent): object {
  const session = "session" in event ? event.session?.id : undefined;
  return { type: event.type, session, ...("reason" in event && { reason: event.reason }) };
}
