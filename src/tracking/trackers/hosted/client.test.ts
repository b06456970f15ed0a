import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { GraphqlClient } from "./client.ts";

async function clientOf(answer, writeGapMs = 0) {
  const arrivals = [];
  const server = createServer((_, response) => {
    arrivals.push(Date.now());
    answer(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = new URL(`http://127.0.0.1:${server.address().port}/graphql`);
  const dialect = { name: "Service", url, token: "secret", authorization: "secret", faultIn() {}, shareOf: () => 0 };
  return { client: new GraphqlClient({ ...dialect, writeGapMs }, { backoffMs: 1, warn() {} }), arrivals };
}

test("writes are spaced out", async () => {
  const { client, arrivals } = await clientOf((response) => response.end('{"data":{}}'), 200);
  await client.write("", {});
  await client.write("", {});
  expect(arrivals[1] - arrivals[0]).toBeGreaterThan(190);
});

test.each([
  ["a redirect is not followed", "read", 307, "refused", 1],
  ["a read is tried again after an outage", "read", 503, "unavailable", 3],
  ["a write is not, since it may have been made", "write", 503, "unavailable", 1],
  ["a proxy's page is no answer", "read", 200, "unavailable", 3],
  ["throttling that never ends is given up on", "write", 429, "unavailable", 6],
])("%s", async (_, method, status, code, requests) => {
  const { client, arrivals } = await clientOf((response) =>
    response.writeHead(status, { location: "/other" }).end("<html>"),
  );
  await expect(client[method]("", {})).rejects.toMatchObject({ code });
  expect(arrivals).toHaveLength(requests);
});
