import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * Codex groups an MCP server's tools in a namespace, which the scripted model knows nothing of. This stands in front
 * of the model, and turns `{namespace, name}` into one name and back. Returns its own address.
 */
export async function withNamespaces(model: string): Promise<string> {
  const flatten = (tool) =>
    tool.type === "namespace" ? tool.tools.map((each) => ({ ...each, name: `${tool.name}__${each.name}` })) : tool;
  const server = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    try {
      const { tools = [], ...rest } = await json(request);
      const body = JSON.stringify({ ...rest, tools: tools.flatMap(flatten) });
      const reply = await fetch(model + request.url, { method: "POST", body, signal: gone.signal });
      const text = (await reply.text()).replace(/"name":"(mcp__[a-z]+)__/g, '"namespace":"$1","name":"');
      response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") }).end(text);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
